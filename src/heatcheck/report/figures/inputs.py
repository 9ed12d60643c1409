"""Figures of masked and cropped inputs, and of models on other inputs than they were trained on."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from heatcheck.data.images import read_image
from heatcheck.data.preprocessing import Preprocessing, resize
from heatcheck.data.regions import annotation, found_lungs, steps_for
from heatcheck.data.store import Store
from heatcheck.metrics.classification import TITLES
from heatcheck.report import style
from heatcheck.report.figures.scores import bars, columns
from heatcheck.report.results import Results
from heatcheck.report.table import Interval
from heatcheck.report.tables.inputs import on_each_input, true_class_chances
from heatcheck.study.outputs import Figure as Spec


def stages(results: Results, spec: Spec) -> Figure | None:
    """A column an image: the original with its lesion outlined, the lung mask if one is used, the input."""
    run = results.classifiers(spec)[0]
    data, view = results.data(run), results.view(run)
    if not (ids := results.to_show(data, spec.split).id.to_numpy()[: spec.images]).size:
        return None
    names = ["Original", *[f"Mask by {view.mask}"] * bool(view.mask), "Input"]
    figure, grid = style.grid(len(names), len(ids), aspect=0.95)
    for column, row in zip(
        grid.T, results.read(results.folder.manifest(data)).iloc[ids].itertuples(), strict=True
    ):
        original = read_image(row.image, color=view.color)
        style.show(column[0], original, row.label)
        if (lesion := annotation(row, "lesion")) is not None and lesion.any():
            column[0].contour(
                resize(lesion.astype(np.float32), *original.shape[:2]),
                [0.5],
                colors=style.COLOURS[4],
                linewidths=0.8,
            )
        if view.crop:
            down, across = steps_for(row, Preprocessing.of(view)).window(*original.shape[:2])
            size = across.stop - across.start, down.stop - down.start
            column[0].add_patch(
                Rectangle((across.start - 0.5, down.start - 0.5), *size, fill=False, color=style.COLOURS[1])
            )
        if view.mask:
            style.show(
                column[1],
                found_lungs(Store(results.folder.lungs(data, view.mask))[row.id], view.size, view.grow),
            )
        style.show(column[-1], Store(results.folder.store(data, view.name))[row.id])
    for panel, name in zip(grid[:, 0], names, strict=True):
        panel.set_ylabel(name)
    return figure


def per_image(results: Results, spec: Spec) -> Figure | None:
    """For each kind of input: the images, and under them each model's probability of their true class."""
    if not (found := true_class_chances(results, spec)):
        return None
    views = {results.view(run).name: run for run in found}
    count = min(spec.images, *map(len, found.values()))
    figure = Figure((style.PAGE_WIDTH, 2.6 * len(views) + 0.4), layout="constrained")
    layout = figure.add_gridspec(2 * len(views), 1, height_ratios=[1, 1.4] * len(views))
    for index, (view, first) in enumerate(views.items()):
        ids = found[first].index[:count].to_numpy()
        strip, panel = figure.add_subplot(layout[2 * index]), figure.add_subplot(layout[2 * index + 1])
        store, privacy = (
            Store(results.folder.store(results.data(first), view)),
            results.privacy(results.data(first)),
        )
        style.show(strip, np.hstack([store[one] * privacy.may_show(one) for one in ids]))
        strip.set(title=f"Input: {results.view(first).title}", aspect="auto", box_aspect=1 / count)
        series = {
            results.title(run.model): [Interval(one, np.nan, np.nan) for one in chances[ids]]
            for run, chances in found.items()
            if results.view(run).name == view
        }
        bars(panel, dict(series), [str(place + 1) for place in range(count)])
        panel.tick_params(axis="x", rotation=0)
        panel.set(
            ylim=(0, 1.02), xlim=(-0.5, count - 0.5), xlabel="Image", ylabel="Probability of\nthe true class"
        )
    style.legend(figure, panel, list(series))
    return figure


def margins(results: Results, spec: Spec) -> Figure | None:
    """Scores as the mask of a model's own input is eroded or dilated."""
    lines = {
        model: sorted(
            (run for run in on_each_input(results, model) if results.view(run).mask == mask),
            key=lambda run: results.view(run).grow,
        )
        for model in results.models(spec)
        if (mask := results.study.models[model].input.mask)
    }
    if not (lines := {model: runs for model, runs in lines.items() if len(runs) > 1}):
        return None
    shown = [("test", metric) for metric in spec.metrics or ["accuracy", "confidence"]]
    if len(results.images(results.study.data_of(next(iter(lines))), "reserved")):
        shown.append(("reserved", "confidence"))
    figure, axes = style.panels(len(shown), 3, aspect=0.85, margin=0.5)
    for panel, (split, metric) in zip(axes, shown, strict=True):
        for runs in lines.values():
            grown = [100 * results.view(run).grow for run in runs]
            value, low, high = columns(
                [Interval.of(results.measure(results.address(run, metric, split=split))) for run in runs]
            )
            (line,) = panel.plot(grown, value, "o-", label="model")
            panel.vlines(grown, low, high, color=line.get_color(), linewidth=0.8)
        panel.set(
            xlabel="Mask widened by (% of the side)",
            ylabel=TITLES[metric],
            title=f"{split.capitalize()} images",
        )
    style.legend(figure, axes[0], [results.title(model) for model in lines])
    return figure
