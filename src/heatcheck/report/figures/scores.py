"""Figures of scores with their intervals."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from heatcheck.metrics.classification import PER_CLASS, TITLES
from heatcheck.report import style
from heatcheck.report.results import Results
from heatcheck.report.table import Interval
from heatcheck.report.tables.heatmaps import condition, heading, mean, quantities
from heatcheck.report.tables.sweeps import ACCURACY, measured, value_title
from heatcheck.study.methods import CONTROLS
from heatcheck.study.outputs import Figure as Spec
from heatcheck.study.outputs import Quantity


def columns(intervals: Sequence[Interval | None]) -> np.ndarray:
    """Values, lows and highs."""
    return np.array([one or [np.nan] * 3 for one in intervals]).T


def bars(panel: Axes, series: dict[str, Sequence[Interval | None]], names: Sequence[str]) -> None:
    """A group of bars for each name, with their intervals."""
    width = 0.8 / len(series)
    for index, (label, intervals) in enumerate(series.items()):
        (value, low, high), places = columns(intervals), np.arange(len(names)) + (index + 0.5) * width - 0.4
        panel.bar(places, value, 0.92 * width, label=label)
        panel.vlines(places, low, high, color="black", linewidth=0.8)
    panel.set_xticks(range(len(names)), names, fontsize=7, rotation=30 * (len(names) > 4))


def metrics(results: Results, spec: Spec) -> Figure:
    """For each model its classifiers side by side, and the time that each of `methods` takes."""
    models, names = results.models(spec), spec.metrics or ["accuracy", "precision", "recall", "f1"]
    figure, grid = style.grid(len(models), 1 + bool(spec.methods), aspect=0.62, margin=0.5)
    for row, model in zip(grid, models, strict=True):
        series: dict[str, Sequence[Interval | None]] = {}
        for run in (run for run in results.classifiers(spec) if run.model == model):
            wanted = [
                results.address(run, name, label=spec.label if name in PER_CLASS else None) for name in names
            ]
            title = results.variant_title(run).removeprefix(results.title(model)).lstrip(", ")
            series[title or "network"] = [Interval.of(results.measure(one)) for one in wanted]
        bars(row[0], series, [TITLES[name] for name in names])
        row[0].set(ylim=(0, 1.02), title=results.title(model))
        if spec.methods and (methods := results.methods(model, spec)):
            times = [mean(results, model, method, Quantity(metric="seconds")) for method in methods]
            row[1].set_prop_cycle(color=[style.GREY])
            bars(row[1], {"": times}, [results.method_title(model, method) for method in methods])
            row[1].set(ylabel="Seconds a map", title=results.title(model))
    style.legend(figure, grid[0, 0], list(series))
    return figure


def heatmaps(results: Results, spec: Spec) -> Figure | None:
    """A panel for each metric, in which each model has a point for each method and control."""
    models = [model for model in results.models(spec) if results.methods(model, spec)]
    titles = {
        method: results.method_title(model, method)
        for model in models
        for method in results.methods(model, spec)
    }
    titles |= {control: results.method_title("", control) for control in CONTROLS}
    found = [
        (q, {method: [mean(results, model, method, q) for model in models] for method in titles})
        for q in quantities(spec)
    ]
    if not (shown := [(q, series) for q, series in found if any(map(any, series.values()))]):
        return None
    height = max(0.7, 0.042 * len(models) * len(titles) + 0.2)
    across = 2 if len(shown) == 4 else 3
    figure, axes = style.panels(len(shown), across, aspect=height, margin=0.6)
    for place, (panel, (quantity, series)) in enumerate(zip(axes, shown, strict=True)):
        for index, (method, intervals) in enumerate(series.items()):
            value, low, high = columns(intervals)
            places = np.arange(len(models)) + 0.7 * (index / (len(series) - 1) - 0.5)
            marker = "s^D"[CONTROLS.index(method)] if method in CONTROLS else "o"
            colour = style.GREY if method in CONTROLS else f"C{index}"
            panel.plot(value, places, marker, color=colour, label=method)
            panel.hlines(places, low, high, color=colour, linewidth=1)
        first = place % across == 0
        panel.set_yticks(range(len(models)), [results.title(model) * first for model in models])
        panel.set(xlabel=heading(quantity.metric), title=condition(quantity), ylim=(len(models) - 0.5, -0.5))
    style.legend(figure, axes[0], list(titles.values()))
    return figure


def sweeps(results: Results, spec: Spec) -> Figure | None:
    """A panel for each setting: the first of `metrics` where the sweep has maps, else validation accuracy."""
    settings = {key: list(points) for key, points in groupby(results.study.points, lambda one: one[:2])}
    if not settings:
        return None
    figure, axes = style.panels(len(settings), 3, aspect=0.75)
    order = list(results.study.sweeps)
    for panel, ((sweep, setting), points) in zip(axes, settings.items(), strict=True):
        shown = heading(spec.metrics[0]) if points[0].method and spec.metrics else ACCURACY
        value, low, high = columns([measured(results, spec, point).get(shown) for point in points])
        panel.plot(value, "o-", color=(colour := f"C{order.index(sweep)}"))
        panel.vlines(range(len(points)), low, high, color=colour, linewidth=0.8)
        labels = [value_title(point.value) for point in points]
        slanted: dict = {"rotation": 25, "ha": "right"} if sum(map(len, labels)) >= 28 else {}
        panel.set_xticks(range(len(points)), labels, fontsize=7, **slanted)
        panel.set(
            xlabel=setting,
            ylabel=shown,
            title=results.study.sweeps[sweep].title or sweep,
            xlim=(-0.5, len(points) - 0.5),
        )
        first = next(other for other, key in zip(axes, settings, strict=True) if key[0] == sweep)
        if first is not panel:
            panel.sharey(first)
    for panel in axes:
        panel.autoscale(axis="y")
    return figure
