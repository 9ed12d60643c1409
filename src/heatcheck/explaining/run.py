"""Explain and score every image, one at a time, and write the results."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.images import read_image
from heatcheck.data.inspection import inspect
from heatcheck.data.regions import region_masks, steps_for
from heatcheck.data.splits import interleaved
from heatcheck.explainers import explain
from heatcheck.explaining.inputs import class_index, collect, file_stems
from heatcheck.explaining.page import GALLERY, accuracy, write_report
from heatcheck.explaining.presets import in_words
from heatcheck.explaining.request import OUTPUTS, Request
from heatcheck.explaining.subject import open_model
from heatcheck.files import whole, write_csv
from heatcheck.metrics.assessment import assess, explained_again
from heatcheck.metrics.catalogue import of_family
from heatcheck.models.classifier import Classifier
from heatcheck.report.overlays import annotated, on_original, picture
from heatcheck.report.pages import embedded
from heatcheck.report.ranking import SCHEMES, Ranking
from heatcheck.study.methods import CONTROLS, METHODS
from heatcheck.terminal import progress, say

# The sanity checks explain twice more, so they run on this many images only.
_SANITY_IMAGES = 6
_THUMBNAIL = 360


def _truth(rows: pd.DataFrame, classifier: Classifier, target: int | None) -> np.ndarray:
    """Class indices, -1 where unlabelled. For a multi-label model, whether the target finding is listed."""
    names = classifier.class_names or []

    def index(label: str) -> int:
        if not classifier.multi_label:
            return class_index(label, names)
        listed = [part.strip() for part in label.split("|")]
        return int(target in [class_index(part, names) for part in listed if part.casefold() != "no finding"])

    return rows.label.map({label: index(label) if label else -1 for label in set(rows.label)}).to_numpy()


def _assessments(
    request: Request, classifier: Classifier, image: np.ndarray, row: Any, target: int
) -> Iterator[tuple[str, np.ndarray, dict[str, float]]]:
    steps, baseline = classifier.preprocessing, request.baseline
    fill = baseline if baseline == "blur" else steps.normalised(np.full(1, float(baseline), np.float32))
    given, masks = request.options | {"baseline": fill}, region_masks(row, steps)
    scoring = {"steps": request.score_steps, "baseline": fill, "batch_size": given.get("batch_size")}
    for method in [*request.methods, *CONTROLS]:
        options = {name: value for name, value in given.items() if name in METHODS[method].accepted}
        (heatmap,) = explain(classifier, image[None], method, target, request.seed, **options)
        scores = assess(
            classifier, image, heatmap, target, metrics=SCHEMES, masks=masks, seed=request.seed, **scoring
        )
        if row.rank < _SANITY_IMAGES and method not in CONTROLS:
            scores |= explained_again(
                classifier,
                image,
                heatmap,
                target,
                method,
                options,
                metrics=of_family("sanity"),
                seed=request.seed,
            )
        yield method, heatmap, scores


def _explain_one(
    request: Request, classifier: Classifier, row: Any, target: int | None, maps: Path, overlays: Path
) -> tuple[dict[str, Any], list[dict[str, Any]], dict[str, Any] | None]:
    """An image's prediction, its scores by method, and its entry in the gallery if it has one."""
    steps, names = steps_for(row, classifier.preprocessing), classifier.class_names or []
    original = read_image(row.image, color=steps.color)
    fitted = steps.fitted(original)
    image = steps.normalised(fitted)
    probabilities = classifier.probabilities(image[None])[0]
    target = int(probabilities.argmax()) if target is None else target
    finding = f"{names[target]}, probability {probabilities[target]:.3f}"

    scores, shown = [], {"Model input": picture(fitted)}
    for method, heatmap, scored in _assessments(request, classifier, image, row, target):
        scores.append({"id": row.Index, "image": row.image, "method": method, **scored})
        if method not in CONTROLS:
            title = METHODS[method].title
            shown[title] = on_original(original, heatmap, steps)
            np.save(maps / method / f"{row.stem}.npy", heatmap)
            sheet = annotated(
                shown[title], heatmap, [title + " (empty map)" * bool(scored["empty"]), finding]
            )
            sheet.save(overlays / method / f"{row.stem}.png", compress_level=1)
    prediction = {
        "id": row.Index,
        "image": row.image,
        "files": row.stem,
        "label": row.label,
        "target": names[target],
    }
    if not classifier.multi_label:
        prediction["predicted"] = names[probabilities.argmax()]
    prediction |= {f"p_{name}": value for name, value in zip(names, probabilities, strict=True)}
    if row.rank >= GALLERY:
        return prediction, scores, None
    entry = {"id": row.Index, "label": row.label, "finding": finding, "low": image.min(), "high": image.max()}
    return (
        prediction,
        scores,
        entry | {"pictures": {name: embedded(one, _THUMBNAIL) for name, one in shown.items()}},
    )


def run(request: Request, workers: int) -> None:
    out = request.out.resolve()
    classifier = open_model(request)
    names = classifier.class_names or []
    target = None if request.target is None else class_index(request.target, names)
    rows = collect(request.images, request.labels, skip=[out / name for name in OUTPUTS])
    truth = _truth(rows, classifier, target)
    rows, thumbnails = inspect(rows, workers)
    rank = np.argsort(interleaved(rows.label, request.seed))
    rows = rows.assign(stem=file_stems(rows.image), rank=rank)
    say(f"Images: {len(rows):,}. Each is {in_words(classifier.preprocessing)}.")

    with whole(out / "maps") as maps, whole(out / "overlays") as overlays:
        for method in request.methods:
            (maps / method).mkdir(parents=True)
            (overlays / method).mkdir(parents=True)
        bar = progress(list(rows.itertuples()), "explaining", unit="image")
        done = [_explain_one(request, classifier, row, target, maps, overlays) for row in bar]
    predictions = pd.DataFrame([prediction for prediction, _, _ in done])
    groups = group_images(rows, near_copies(rows, thumbnails))
    ranking = Ranking(pd.DataFrame([score for _, scores, _ in done for score in scores]), groups)
    write_csv(out / "predictions.csv", predictions)
    write_csv(out / "scores.csv", ranking.scores)
    write_csv(out / "ranking.csv", ranking.table().frame())
    write_csv(out / "tests.csv", ranking.test_table().frame())

    probabilities = predictions[[f"p_{name}" for name in names]].to_numpy(float)
    if classifier.multi_label:
        probabilities = np.column_stack([1 - probabilities[:, target], probabilities[:, target]])
    gallery = [entry for _, _, entry in done if entry]
    write_report(request, classifier, ranking, accuracy(truth, probabilities, groups), gallery)
    say(f"{ranking.summary()}\nReport: {out / 'report.html'}")
