"""A model's results in plain words."""

import numpy as np
import pandas as pd

from heatcheck.audit.findings import stated
from heatcheck.metrics.catalogue import STORED
from heatcheck.report.ranking import Ranking
from heatcheck.report.results import Results
from heatcheck.report.stored import UnmeasuredError
from heatcheck.report.tables.thresholds import operating_points
from heatcheck.study.methods import CONTROLS
from heatcheck.study.outputs import Tested
from heatcheck.study.runs import Run

_FEW = 30
_WELL_CALIBRATED = 0.05


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _accuracy(results: Results, run: Run) -> str:
    labels, rows = results.labels(run), results.decided(run).drop_duplicates("id")
    counts = np.bincount(rows.truth, minlength=len(labels))
    auc, balanced = (results.measure(results.address(run, name)) for name in ("auc", "balanced_accuracy"))
    text = (
        f"On {len(rows):,} test images "
        f"({_listed([f'{n:,} {label}' for n, label in zip(counts, labels, strict=True)])}), "
        f"the AUC is {stated(auc, '.2f')} and the balanced accuracy {stated(balanced)}. "
        f"Guessing would score 0.50 and {1 / len(labels):.0%}."
    )
    if not auc.interval[0] > 0.5:
        text += " The interval reaches chance: these images do not show that the model works."
    groups = rows.groupby("truth").group.nunique()
    if groups.min() < _FEW:
        text += (
            f" The class {labels[groups.idxmin()]} has only {groups.min()} independent images or groups, "
            "so read the intervals rather than the values."
        )
    return text


def _decisions(results: Results, run: Run) -> str:
    points = operating_points(results, run)
    if len(points) > 1:
        return (
            "With a threshold for each class, fixed on validation images: "
            + "; ".join(
                f"{one.label} has sensitivity {stated(one.sensitivity)}, specificity "
                f"{stated(one.specificity)} "
                f"and precision {stated(one.precision)}"
                for one in points
            )
            + "."
        )
    (one,) = points
    several = " (the mean over folds)" * (len(results.study.folds(run)) > 1)
    return (
        f"At a threshold of {one.threshold:.2f}{several}, fixed on validation images, it finds "
        f"{stated(one.sensitivity)} "
        f"of the {one.label} images (sensitivity) and clears {stated(one.specificity)} of the others "
        f"(specificity). Of those it calls {one.label}, {stated(one.precision)} are (precision). Here "
        f"{one.share:.0%} of images are {one.label}; where it is rarer, precision will be lower."
    )


def _calibration(results: Results, run: Run) -> str:
    before, after = (results.evaluation(run, "test", scaled).estimate("ece") for scaled in (False, True))
    low, high = after.interval
    verdict = (
        "Its probabilities can be taken at face value on images like these."
        if high < _WELL_CALIBRATED
        else "Do not take its probabilities at face value."
        if low > _WELL_CALIBRATED
        else "That interval is too wide to say that its probabilities can be taken at face value."
    )
    return (
        f"Its confidence misses its accuracy by {before.value:.0%} on average as trained, and by "
        f"{stated(after)} once scaled on validation images. {verdict}"
    )


def _heatmaps(results: Results, model: str) -> str | None:
    if not (runs := results.explained(model, CONTROLS[0], Tested())):
        return None
    images, names = results.images(results.data(runs[0]), "test"), results.methods(model)
    scores = results.heatmap_rows(runs[0], "test").query("method in @names or method in @CONTROLS")
    schemes = [name for name in scores if name in STORED and STORED[name].family == "faithfulness"]
    if not (names and schemes):
        return None
    # Mean ranks compare like with like only on the images that every method has.
    scored = scores[scores[schemes].notna().any(axis=1)]
    shared = scored.groupby("id").method.transform("size") == scored.method.nunique()
    scores = scored[shared]
    used = images[images.id.isin(scores.id)]
    titles = {name: results.method_title(model, name) for name in [*names, *CONTROLS]}
    scores = scores.assign(id=pd.Index(used.id).get_indexer(scores.id))
    ranking = Ranking(scores, used.group.to_numpy(), schemes, titles)
    return (
        f"{ranking.summary()} This rests on {_listed([STORED[name].title for name in schemes])} of "
        f"{len(used)} test images. The controls are a random map, a centred blob and an edge detector."
    )


def summary(results: Results, model: str) -> dict[str, str]:
    """Paragraphs by their heading, about the model's first strategy."""
    run = results.study.repeats(model)[0]
    parts = {
        "How well it classifies": _accuracy(results, run),
        "As a decision": _decisions(results, run),
        "Its probabilities": _calibration(results, run),
        "Its heatmaps": _heatmaps(results, model),
    }
    for name in (name for name in results.study.tested_on(model) if name in results.externals):
        try:
            parts[f"On the external set {name}"] = _accuracy(results, run._replace(on=name))
        except UnmeasuredError:  # the table of external results says why
            continue
    return {heading: text for heading, text in parts.items() if text}
