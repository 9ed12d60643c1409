"""The command's page."""

from importlib.metadata import version
from typing import Any, NamedTuple

import numpy as np

from heatcheck.explaining.presets import in_words
from heatcheck.explaining.request import Request
from heatcheck.metrics.classification import TITLES, Evaluation
from heatcheck.models.classifier import Classifier
from heatcheck.report.pages import write_page
from heatcheck.report.ranking import SANITY_LIMITS, Ranking
from heatcheck.report.table import Interval, Table
from heatcheck.report.tables.heatmaps import REGIONS
from heatcheck.stats.bootstrap import Bootstrap

GALLERY = 12


class Accuracy(NamedTuple):
    table: Table
    at_chance: bool


def accuracy(truth: np.ndarray, probabilities: np.ndarray, groups: np.ndarray) -> Accuracy | None:
    """Of the labelled images. Balanced accuracy and AUC need every class among them."""
    if not (labelled := truth >= 0).any():
        return None
    truth, probabilities, classes = truth[labelled], probabilities[labelled], probabilities.shape[1]
    evaluation = Evaluation(truth, probabilities.argmax(axis=1), probabilities, Bootstrap(groups[labelled]))
    complete = len(set(truth)) == classes
    metrics = ["accuracy", *["balanced_accuracy", "auc"] * complete]
    cells = {TITLES[name]: Interval.of(evaluation.estimate(name)) for name in metrics}
    row = {"Labelled images": len(truth), **cells, "Largest class": np.bincount(truth).max() / len(truth)}
    table = Table("The model on these images, with 95% intervals.", [row])
    return Accuracy(table, not cells[TITLES[metrics[complete]]].low > 1 / classes)


def write_report(
    request: Request,
    classifier: Classifier,
    ranking: Ranking,
    scored: Accuracy | None,
    gallery: list[dict[str, Any]],
) -> None:
    limits = "a method fails from a mean of {sanity_weights:g} in size, or of {sanity_class:g}".format(
        **SANITY_LIMITS
    )
    details = {
        "sanity": ranking.means_table(f"Sanity gate, as rank correlations: {limits}.", list(SANITY_LIMITS))
    }
    for region, title in REGIONS.items():
        metrics = ["iou", "dice", "hit_rate", "share_inside"]
        details[region] = ranking.means_table(f"Against the {title.lower()}.", metrics, f"{region}_")
    write_page(
        request.out / "report.html",
        "explain.html",
        request=request,
        ranking=ranking,
        accuracy=scored,
        details={name: table for name, table in details.items() if table.rows},
        preprocessing=in_words(classifier.preprocessing),
        groups=len(set(ranking.groups)),
        gallery=gallery,
        versions={name: version(name) for name in ("heatcheck", "keras")},
    )
