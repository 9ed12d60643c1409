"""The kinds of figure that a study file can name. Each draws the given runs, or gives None if it cannot."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from heatcheck.report.figures import classifiers, heatmaps, images
from heatcheck.report.results import Results
from heatcheck.study.study import Run

KINDS: dict[str, Callable[[Results, list[Run]], Figure | None]] = {
    "samples": images.samples,
    "fidelity": images.fidelity,
    "worst_ssim": images.worst_ssim,
    "learning": classifiers.learning,
    "per_class": classifiers.per_class,
    "confusion": classifiers.confusion,
    "roc": classifiers.roc,
    "reliability": classifiers.reliability,
    "heatmap_panel": heatmaps.panel,
    "heatmap_gallery": heatmaps.gallery,
    "heatmap_scores": heatmaps.scores,
}


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    study = results.study
    for name, spec in study.figures.items():
        runs = [study.repeats(model)[0] for model in spec.models] if spec.models else study.variants
        if figure := KINDS[spec.kind](results, runs):
            yield name, figure
