"""Tables of segmented lungs, and of models on other inputs than they were trained on."""

from typing import Any

import numpy as np
import pandas as pd

from heatcheck.data.splits import interleaved
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, Rows
from heatcheck.report.tables.classifiers import cells
from heatcheck.study.outputs import Output, Quantity
from heatcheck.study.runs import Run


def segmentation(results: Results, spec: Output) -> Rows:
    for name, segmenter in results.study.segmenters.items():
        images = results.images(segmenter.data).join(
            results.read(results.folder.dice(segmenter.data, name)).dice
        )
        scored = images.query("split == 'test'").dropna(subset="dice")
        for label, rows in [("All", scored), *scored.groupby("label")] if len(scored) else []:
            quantity = Quantity(segmenter=name, metric="dice", label=None if rows is scored else label)
            yield {
                "Segmenter": name,
                "Class": label,
                "Images": len(rows),
                "Dice": Interval.of(results.measure(quantity)),
                "Lowest": rows.dice.min(),
            }


def on_each_input(results: Results, model: str) -> list[Run]:
    """A model's first run on each distinct input."""
    names = ["", *results.study.models[model].also_on]
    runs = {results.view(run).name: run for run in (results.study.repeats(model, on=on)[0] for on in names)}
    return list(runs.values())


def crossed(results: Results, spec: Output) -> Rows:
    for model in results.models(spec):
        if results.images(results.study.data_of(model), spec.split).empty:
            continue
        for run in on_each_input(results, model):
            metrics = spec.metrics or ["accuracy", "auc"]
            yield {
                "Model": results.title(model),
                "Input": results.view(run).title,
                "Images": results.decided(run, spec.split).id.nunique(),
                **cells(results, run, metrics, split=spec.split, label=spec.label),
            }


def true_class_chances(results: Results, spec: Output) -> dict[Run, pd.Series]:
    """By image, for each model on each model's own input; the mean over folds. In the order of explaining."""
    own = {results.study.models[model].input.name for model in results.models(spec)}
    found = {}
    for run in (run for model in results.models(spec) for run in on_each_input(results, model)):
        images = results.images(results.data(run), spec.split)
        if results.view(run).name in own and len(images):
            rows = results.decided(run, spec.split)
            chances = pd.Series(np.stack(rows.chances.tolist())[np.arange(len(rows)), rows.truth], rows.id)
            order = images.id.to_numpy()[interleaved(images.label, results.study.seed)]
            found[run] = chances.groupby(level=0).mean()[order]
    return found


def per_image(results: Results, spec: Output) -> Rows:
    found = true_class_chances(results, spec)
    for place in range(min(map(len, found.values()), default=0)):
        row: dict[str, Any] = {"Image": place + 1}
        yield row | {
            f"{results.title(run.model)} on {results.view(run).title}": one.iloc[place]
            for run, one in found.items()
        }
