"""Figures of heatmaps and of their scores. Images are taken in the order explained, never by their looks."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_mask
from heatcheck.data.store import Store
from heatcheck.report import style
from heatcheck.report.results import Results
from heatcheck.report.table import Interval
from heatcheck.report.tables.heatmaps import REGIONS, heading, scored
from heatcheck.study.methods import CONTROLS, METHODS
from heatcheck.study.study import Run


class Example(NamedTuple):
    image: np.ndarray
    heatmap: np.ndarray
    lesion: np.ndarray
    label: str
    predicted: str


def _explained(results: Results, runs: list[Run]) -> list[tuple[Run, str]]:
    """Each run that has heatmaps, with each method."""
    methods = results.study.heatmaps.methods if results.study.heatmaps else {}
    return [(run, method) for run in runs if run in results.study.explained(run.model) for method in methods]


def _examples(results: Results, run: Run, method: str, count: int) -> list[Example]:
    data, view = results.study.data_of(run.model), results.study.models[run.model].input
    manifest, store = (
        results.read(results.folder.manifest(data)),
        Store(results.folder.store(data, view.name)),
    )
    scores, examples = results.read(results.folder.scores(run)), []
    with np.load(results.folder.maps(run)) as maps:
        for one in scores[scores.method == method].head(count).itertuples():
            row = manifest.iloc[one.id]
            lesion = region_mask(row, "lesion" if row.lesion_mask else "box", Preprocessing.of(view))
            predicted = results.classes(run.model)[one.target]
            examples.append(Example(store[one.id], maps[f"{method}/{one.id}"], lesion, row.label, predicted))
    return examples


def _overlay(panel: Axes, example: Example, signed: bool, title: str) -> None:
    style.show(panel, style.overlay(example.image, style.relative(example.heatmap), signed), title)
    if example.lesion.any():
        panel.contour(example.lesion, [0.5], colors=style.COLOURS[4], linewidths=0.8)


def panel(results: Results, runs: list[Run]) -> Figure | None:
    if not (explained := _explained(results, runs)):
        return None
    (example,) = _examples(results, *explained[0], count=1)
    signed = bool(example.heatmap.min() < 0)
    figure, axes = style.panels(3, 3, aspect=0.9, margin=0.4)
    style.show(axes[0], example.image, f"(a) Image: {example.label}")
    colours = style.colouring(signed).to_rgba(style.relative(example.heatmap))
    style.show(axes[1], colours, f"(b) {METHODS[explained[0][1]].title} for {example.predicted}")
    _overlay(axes[2], example, signed, "(c) Overlay")
    style.colour_bar(figure, axes, signed)
    return figure


def gallery(results: Results, runs: list[Run]) -> Figure | None:
    rows = {key: _examples(results, *key, count=4) for key in _explained(results, runs)}
    if not rows:
        return None
    columns = min(map(len, rows.values()))
    signed = any(example.heatmap.min() < 0 for examples in rows.values() for example in examples)
    figure, axes = style.panels(columns * len(rows), columns, aspect=1.02)
    for index, ((run, method), examples) in enumerate(rows.items()):
        for one, example in zip(axes[index * columns :], examples[:columns], strict=False):
            _overlay(one, example, signed, f"{example.label}\npredicted {example.predicted}")
        axes[index * columns].set_ylabel(f"{results.title(run.model)}, {METHODS[method].title}")
    style.colour_bar(figure, axes, signed)
    return figure


def scores(results: Results, runs: list[Run]) -> Figure | None:
    explained = _explained(results, runs)
    if not explained or not results.study.heatmaps:
        return None
    models = list(dict.fromkeys(run.model for run, _ in explained))
    methods = [*results.study.heatmaps.methods, *CONTROLS]
    wanted = [("iou", region) for region in REGIONS] + [
        (m, None) for m in results.study.heatmaps.faithfulness
    ]
    shown = [key for key in wanted if scored(results, models[0], methods[0], *key)[1]]
    if not shown:
        return None
    figure, axes = style.panels(len(shown), 2 if len(shown) == 4 else 3, aspect=0.7, margin=0.5)
    for one, (metric, region) in zip(axes, shown, strict=True):
        for index, method in enumerate(methods):
            found = [scored(results, model, method, metric, region) for model in models]
            value, low, high = np.array(
                [Interval.of(results.measure(q)) if n else [np.nan] * 3 for q, n in found]
            ).T
            places = np.arange(len(models)) + 0.6 * (index / (len(methods) - 1) - 0.5)
            marker = "s^D"[CONTROLS.index(method)] if method in CONTROLS else "o"
            colour = style.GREY if method in CONTROLS else f"C{index}"
            one.plot(value, places, marker, color=colour, label=method)
            one.hlines(places, low, high, color=colour, linewidth=1)
        one.set_yticks(range(len(models)), [results.title(model) for model in models])
        one.set(xlabel=heading(metric), title=REGIONS.get(region or "", ""), ylim=(len(models) - 0.5, -0.5))
    style.legend(figure, axes[0], [METHODS[method].title for method in methods])
    return figure
