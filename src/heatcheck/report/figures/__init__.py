"""The kinds of figure that a study file can name. Each gives None if this run has nothing to draw."""

from collections.abc import Callable, Iterator

from matplotlib.figure import Figure

from heatcheck.report.figures import classifiers, heatmaps, images, inputs, scores
from heatcheck.report.results import Results
from heatcheck.report.standard import figures_of
from heatcheck.study.outputs import Figure as Spec

KINDS: dict[str, Callable[[Results, Spec], Figure | None]] = {
    "samples": images.samples,
    "superpixels": images.superpixels,
    "fidelity": images.fidelity,
    "worst_ssim": images.worst_ssim,
    "inputs": inputs.stages,
    "per_image": inputs.per_image,
    "margins": inputs.margins,
    "learning": classifiers.learning,
    "per_class": classifiers.per_class,
    "confusion": classifiers.confusion,
    "roc": classifiers.roc,
    "precision_recall": classifiers.precision_recall,
    "reliability": classifiers.reliability,
    "calibration": classifiers.calibration,
    "heatmap_panel": heatmaps.panel,
    "heatmap_gallery": heatmaps.gallery,
    "heatmap_classes": heatmaps.classes,
    "heatmap_peaks": heatmaps.peaks,
    "pixel_labels": heatmaps.pixel_labels,
    "metrics": scores.metrics,
    "heatmap_scores": scores.heatmaps,
    "sweeps": scores.sweeps,
}


def draw_figures(results: Results) -> Iterator[tuple[str, Figure]]:
    for name, spec in figures_of(results.study).items():
        if results.models(spec) and (figure := KINDS[spec.kind](results, spec)):
            yield name, figure
