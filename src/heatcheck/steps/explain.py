"""Draw and score one job's heatmaps of one network, beside the control maps."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from heatcheck import backend, pli
from heatcheck.data.predictions import stored_logits
from heatcheck.data.regions import found_lungs, region_masks, steps_for
from heatcheck.data.splits import in_fold, interleaved
from heatcheck.data.store import Store
from heatcheck.files import read_csv, read_json, whole, write_csv
from heatcheck.loading import load
from heatcheck.metrics.examination import Examination
from heatcheck.models.classifier import Classifier
from heatcheck.pli.rules import Rules
from heatcheck.study.heatmaps import MAPS_KEPT, MISTAKES_KEPT, Heatmaps
from heatcheck.study.methods import CONTROLS
from heatcheck.terminal import progress


def _methods(
    settings: Heatmaps,
    classifier: Classifier,
    rules: Path | None,
    training: pd.DataFrame,
    images: Store,
    seed: int,
) -> dict[str, tuple[str, dict[str, Any]]]:
    """Each explainer's method and options, with its fitted rules and its baselines of training images."""
    methods, fitted = {}, read_json(rules) if rules else {}
    for name, explainer in settings.explainers.items():
        options = dict(explainer.options)
        if explainer.uses_rules:
            options["rules"] = Rules.from_json(fitted[name if explainer.pli else "pli"])
        if isinstance(options.get("baseline"), dict):
            chosen = training.id.to_numpy()[
                interleaved(training.label, seed)[: options["baseline"]["training"]]
            ]
            options["baseline"] = classifier.preprocessing.normalised(images[chosen])
        methods[name] = explainer.method, options
    return methods


def run(
    *,
    model: Path,
    store: Path,
    manifest: Path,
    predictions: Path,
    own_store: Path,
    split: Path,
    rules: Path | None = None,
    lungs: Path | None = None,
    settings: Heatmaps,
    controls: bool,
    targets: dict[str, int],
    fold: int,
    seed: int,
    threads: int,
    scores: Path,
    maps: Path,
    timings: Path,
) -> None:
    """`targets` gives the class of each label that stands for just one."""
    backend.configure(threads=threads)
    classifier, images = load(model), Store(store)
    steps = classifier.preprocessing
    training = in_fold(read_csv(split), fold).query("split == 'train'")
    methods = _methods(settings, classifier, rules, training, Store(own_store), seed)
    methods |= {name: (name, {}) for name in CONTROLS if controls}
    tested = read_csv(predictions).query("split == @settings.split")
    chosen = (
        read_csv(manifest)
        .iloc[tested.id]
        .assign(predicted=stored_logits(tested).argmax(axis=1) if len(tested) else 0)
    )
    chosen = chosen.iloc[interleaved(chosen.label, seed)[: settings.images]]

    later = chosen[MAPS_KEPT:]
    mistakes = later[later.label.map(targets).fillna(later.predicted) != later.predicted]
    keep, rows = {*chosen.id[:MAPS_KEPT], *mistakes.id[:MISTAKES_KEPT]}, []
    kept: dict[str, np.ndarray] = {}
    for rank, row in enumerate(progress(list(chosen.itertuples()), "heatmaps", unit="image")):
        target = targets.get(row.label, row.predicted) if settings.target == "label" else row.predicted
        masks = region_masks(row, steps)
        if lungs:
            masks["lung"] = steps_for(row, steps).fitted_mask(found_lungs(Store(lungs)[row.id], steps.height))
        examine = Examination(
            classifier, steps.normalised(images[row.id]), target, masks, rank, settings, seed
        )
        for name, (method, options) in methods.items():
            drawn, scored = examine(method, options)
            rows.append({"id": row.id, "method": name, "target": target, **scored})
            if row.id in keep and method not in CONTROLS:
                kept |= {f"{name}/{row.id}/{index}": heatmap for index, heatmap in drawn.items()}
            if row.id in keep and name == "pli":
                kept[f"infection/{row.id}"] = pli.infection(
                    classifier, options["rules"], examine.pixels[None]
                )[0]
    table = pd.DataFrame(rows or None, columns=None if rows else ["id", "method", "target", "seconds"])
    write_csv(scores, table.drop(columns="seconds"))
    write_csv(timings, table[["id", "method", "seconds"]])
    with whole(maps) as scratch:
        np.savez(scratch, allow_pickle=False, **kept)
