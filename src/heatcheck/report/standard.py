"""The tables and figures that every study gets, unless it has its own of that kind for all its models."""

from collections.abc import Mapping
from typing import Any, TypeVar

from heatcheck.study.outputs import Figure, Table
from heatcheck.study.study import Study

Kind = TypeVar("Kind", Table, Figure)

_TABLES = {
    "classification": "Test performance. F1 and AUC are means over the classes.",
    "per_class": "Test performance by class.",
    "thresholds": "Each finding at a threshold on its scaled probability, fixed on validation images.",
    "calibration": "Calibration as trained, and scaled by a temperature fitted on validation images.",
    "comparisons": "Paired differences in test accuracy, as a mean over groups. P-values are Holm-adjusted.",
    "heatmaps": "Heatmap scores beside three maps that know nothing of the model. Images: counts by column.",
    "heatmap_tests": "Each method minus each control: paired t-tests over groups, Holm-adjusted.",
    "external": "External validation, with temperature and threshold frozen on validation images.",
    "overlap": "External label mapping, and the images removed because the study's own data has them.",
    "segmentation": "Dice of each segmenter with the true lung masks of held-out images.",
    "texture_search": "Matrix settings, chosen by the validation AUC of a regression on the features.",
    "dataset": "Images, independent groups and annotations. With folds, the splits are the first fold's.",
    "settings": "Architectures and training settings.",
    "fidelity": "SSIM of each original with its preprocessed image, resized back.",
    "efficiency": "Size and convergence.",
    "timings": "Training time and latency, while other jobs may have been running.",
    "agreement": "Correlation of our maps with those of the reference library.",
}
_FIGURES = {
    "heatmap_gallery": "Heatmaps of test images drawn at random. Blue outlines are annotated lesions.",
    "heatmap_scores": "Heatmap scores beside the controls, with 95% intervals.",
    "confusion": "Confusion matrices of the test images, shaded by row.",
    "roc": "ROC curves of each class against the rest, with their mean AUC.",
    "precision_recall": "Precision and sensitivity, with the average precision. A dot marks the threshold "
    "fixed on validation images, and a dotted line what guessing scores.",
    "reliability": "Reliability of the top class, with 95% intervals, in bins of five images or more.",
    "learning": "Learning curves, a line for each fold.",
    "worst_ssim": "The images that lose most at the smallest input size.",
}


def _completed(
    study: Study, own: Mapping[str, Kind], kind: type[Kind], captions: dict[str, str]
) -> dict[str, Kind]:
    covered: set[str] = {
        spec.kind for spec in own.values() if not (spec.models or spec.methods or spec.against or spec.on)
    }
    added = {}
    for name in captions if study.standard else []:
        if name not in {*covered, *own}:
            values: dict[str, Any] = {"kind": name, "caption": captions[name]}
            if name.startswith("heatmap"):
                scored: list[str] = study.heatmaps.faithfulness if study.heatmaps else []
                values |= {"metrics": ["iou", *scored], "regions": ["lung", "lesion", "box"]}
            added[name] = kind(**values)
    return {**own, **added}


def tables_of(study: Study) -> dict[str, Table]:
    return _completed(study, study.tables, Table, _TABLES)


def figures_of(study: Study) -> dict[str, Figure]:
    return _completed(study, study.figures, Figure, _FIGURES)
