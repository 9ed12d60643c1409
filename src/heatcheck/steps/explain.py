"""Draw and score the heatmaps of one network on test images, beside the control maps."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.regions import REGION_COLUMNS, region_mask
from heatcheck.data.splits import interleaved
from heatcheck.data.store import Store
from heatcheck.explainers import CONTROLS, explain, options_of
from heatcheck.files import read_csv, whole, write_csv
from heatcheck.metrics.catalogue import METRICS
from heatcheck.metrics.heatmaps import correlation
from heatcheck.metrics.scoring import score
from heatcheck.models.classifier import Classifier
from heatcheck.models.loading import load
from heatcheck.study.models import Heatmaps
from heatcheck.terminal import progress

_LOCALISATION = [name for name, metric in METRICS.items() if metric.needs_mask]
_MAPS_KEPT = 24


def _one_image(
    classifier: Classifier, image: np.ndarray, row: Any, settings: Heatmaps, seed: int
) -> tuple[list[dict], dict[str, np.ndarray]]:
    """The scores and maps of every method for the predicted class. `row.rank` says how much is scored."""
    masks = {name: region_mask(row, name, classifier.preprocessing)[None] for name in REGION_COLUMNS}
    metrics = ["empty", "sparsity"]
    if row.rank < (settings.faithfulness_images or np.inf):
        metrics += settings.faithfulness
    rows, maps = [], {}
    for method, options in (settings.methods | {name: {} for name in CONTROLS}).items():
        heatmap = explain(classifier, image, method, row.target, seed, **options)
        scores = score(
            classifier, image, heatmap, metrics, target=row.target, steps=settings.steps, seed=seed
        )
        for region, mask in masks.items():
            located = score(classifier, image, heatmap, _LOCALISATION, mask)
            scores = scores.join(located.add_prefix(f"{region}_"))
        rows.append({"id": row.id, "method": method, "target": row.target, **scores.iloc[0]})
        if row.rank < settings.reference_images and "engine" in options_of(method):
            theirs = explain(classifier, image, method, row.target, seed, **options | {"engine": "reference"})
            rows[-1]["agreement"] = correlation(heatmap.ravel(), theirs.ravel())
        maps[method] = heatmap[0]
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

    rows, kept = [], {}
    for row in progress(list(chosen.assign(rank=range(len(chosen))).itertuples()), "heatmaps", unit="image"):
        image = classifier.preprocessing.normalised(images[np.array([row.id])])
        scored, drawn = _one_image(classifier, image, row, settings, seed)
        rows += scored
        if row.rank < _MAPS_KEPT:
            kept |= {f"{method}/{row.id}": drawn[method] for method in settings.methods}
    write_csv(scores, pd.DataFrame(rows))
    with whole(maps) as scratch:
        np.savez(scratch, allow_pickle=False, **kept)
