"""Draw and score the heatmaps of one network on test images, beside the control maps."""

from pathlib import Path
from typing import Any

import keras
import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.regions import region_masks
from heatcheck.data.splits import interleaved
from heatcheck.data.store import Store
from heatcheck.explainers import CONTROLS, explain, options_of
from heatcheck.files import read_csv, whole, write_csv
from heatcheck.metrics.assessment import assess
from heatcheck.metrics.heatmaps import correlation
from heatcheck.models.classifier import Classifier
from heatcheck.models.loading import load
from heatcheck.study.models import Heatmaps
from heatcheck.terminal import progress

_MAPS_KEPT = 24


def _one_image(
    classifier: Classifier, image: np.ndarray, row: Any, settings: Heatmaps, seed: int
) -> tuple[list[dict], dict[str, np.ndarray]]:
    """The scores and maps of every method for the predicted class. `row.rank` says how much is scored."""
    masks = region_masks(row, classifier.preprocessing)
    metrics = settings.faithfulness if row.rank < (settings.faithfulness_images or np.inf) else []
    scoring: dict[str, Any] = {"metrics": metrics, "masks": masks, "seed": seed, "steps": settings.steps}
    # tf-keras-vis needs TensorFlow.
    compare = row.rank < settings.reference_images and keras.backend.backend() == "tensorflow"
    rows, maps = [], {}
    for method, options in [*settings.methods.items(), *((name, {}) for name in CONTROLS)]:
        maps[method], scores = assess(classifier, image, row.target, method, options, **scoring)
        if compare and "engine" in options_of(method):
            theirs = explain(
                classifier, image[None], method, row.target, seed, **options | {"engine": "reference"}
            )
            scores["agreement"] = correlation(maps[method].ravel(), theirs.ravel())
        rows.append({"id": row.id, "method": method, "target": row.target, **scores})
    return rows, maps


def run(
    *,
    model: Path,
    store: Path,
    manifest: Path,
    predictions: Path,
    settings: Heatmaps,
    seed: int,
    threads: int,
    scores: Path,
    maps: Path,
) -> None:
    backend.configure(threads=threads)
    classifier, images = load(model), Store(store)
    test = read_csv(predictions).query("split == 'test'")
    chosen = (
        read_csv(manifest).iloc[test.id].assign(target=test.filter(like="logit_").to_numpy().argmax(axis=1))
    )
    chosen = chosen.iloc[interleaved(chosen.label, seed)[: settings.images]]

    rows = []
    kept: dict[str, np.ndarray] = {}
    for row in progress(list(chosen.assign(rank=range(len(chosen))).itertuples()), "heatmaps", unit="image"):
        image = classifier.preprocessing.normalised(images[row.id])
        scored, drawn = _one_image(classifier, image, row, settings, seed)
        rows += scored
        if row.rank < _MAPS_KEPT:
            kept |= {f"{method}/{row.id}": drawn[method] for method in settings.methods}
    write_csv(scores, pd.DataFrame(rows))
    with whole(maps) as scratch:
        np.savez(scratch, allow_pickle=False, **kept)
