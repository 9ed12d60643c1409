"""Figures of heatmaps on their images."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from scipy import ndimage
from skimage.feature import peak_local_max

from heatcheck.pli.rules import PIXEL_LABELS
from heatcheck.report import style
from heatcheck.report.examples import Example, examples
from heatcheck.report.results import Results
from heatcheck.report.tables.rules import fitted_rules
from heatcheck.study.outputs import Figure as Spec

_PIXEL_LABELS = dict(zip(PIXEL_LABELS, (style.COLOURS[0], "#DDDDDD", style.COLOURS[5]), strict=True))
_MAGNIFIED = 4


def _by_method(
    results: Results, spec: Spec, count: int, models: int | None = None
) -> dict[tuple[str, str], list[Example]]:
    """Examples by model and method."""
    found = {
        (model, method): examples(results, model, method, spec, count)
        for model in results.models(spec)[:models]
        for method in results.methods(model, spec)
    }
    return {key: shown for key, shown in found.items() if shown}


def _signed(found: dict[tuple[str, str], list[Example]]) -> bool:
    return any(
        one.min() < 0 for shown in found.values() for example in shown for one in example.maps.values()
    )


def _outline(panel: Axes, example: Example) -> None:
    if (lesion := example.masks.get("lesion", example.masks.get("box"))) is not None and lesion.any():
        panel.contour(lesion, [0.5], colors=style.COLOURS[4], linewidths=0.8)


def _overlay(panel: Axes, example: Example, signed: bool, title: str = "", target: int | None = None) -> None:
    heatmap = example.maps[example.target if target is None else target]
    style.show(panel, style.overlay(example.image, style.relative(heatmap), signed), title)
    _outline(panel, example)


def _caption(results: Results, model: str, example: Example) -> str:
    return f"{example.label}\npredicted {results.classes(model)[example.chances.argmax()]}"


def _name_row(first: Axes, results: Results, model: str, method: str) -> None:
    titles = results.title(model), results.method_title(model, method)
    first.set_ylabel("\n".join(textwrap.fill(title, 22) for title in titles))


def panel(results: Results, spec: Spec) -> Figure | None:
    """A row an image: the image, then each method's map alone and over it."""
    if not (found := _by_method(results, spec, spec.images, models=1)):
        return None
    signed, rows = _signed(found), min(map(len, found.values()))
    figure, grid = style.grid(rows, 1 + 2 * len(found), aspect=0.98)
    for column, ((model, method), shown) in enumerate(found.items()):
        for row, example in zip(grid, shown, strict=False):
            style.show(row[0], example.image, _caption(results, model, example))
            title = f"{results.method_title(model, method)}\nfor {results.classes(model)[example.target]}"
            values = style.relative(example.heatmap)
            style.show(row[1 + 2 * column], style.colouring(signed).to_rgba(values), title)
            _overlay(over := row[2 + 2 * column], example, signed, "Overlay")
            apart = max(1, len(values) // 8)
            for y, x in (
                peak_local_max(example.heatmap, apart, 0, num_peaks=spec.peaks, exclude_border=False)
                if spec.peaks
                else []
            ):
                over.plot(x, y, "o", markersize=17, markerfacecolor="#00000066", color="white")
                over.text(x, y, f"{values[y, x]:.2f}", color="white", fontsize=6, ha="center", va="center")
    style.colour_bar(figure, grid.ravel(), signed)
    return figure


def gallery(results: Results, spec: Spec) -> Figure | None:
    """A row for each model and method."""
    if not (found := _by_method(results, spec, spec.images)):
        return None
    signed = _signed(found)
    figure, grid = style.grid(len(found), min(map(len, found.values())), aspect=1.02)
    for row, ((model, method), shown) in zip(grid, found.items(), strict=True):
        for one, example in zip(row, shown, strict=False):
            explains = results.classes(model)[example.target]
            other = f"\nmap for {explains}" * bool(example.target != example.chances.argmax())
            _overlay(one, example, signed, _caption(results, model, example) + other)
        _name_row(row[0], results, model, method)
    style.colour_bar(figure, grid.ravel(), signed)
    return figure


def classes(results: Results, spec: Spec) -> Figure | None:
    """One image: a row for each model and method, and a column for each class."""
    if not (found := _by_method(results, spec, 1)):
        return None
    signed = _signed(found)
    figure, grid = style.grid(len(found), 1 + max(len(one.maps) for (one,) in found.values()), aspect=1.02)
    for row, ((model, method), (example,)) in zip(grid, found.items(), strict=True):
        style.show(row[0], example.image, f"Input: {example.label}")
        _name_row(row[0], results, model, method)
        for one, index in zip(row[1:], example.maps, strict=False):
            _overlay(
                one, example, signed, f"{results.classes(model)[index]}\n{example.chances[index]:.1%}", index
            )
    style.colour_bar(figure, grid.ravel(), signed)
    return figure


def peaks(results: Results, spec: Spec) -> Figure | None:
    """One image under each method, then the strongest superpixels of the first method, magnified."""
    if not (found := _by_method(results, spec, 1, models=1)):
        return None
    signed, ((model, first), (example,)) = _signed(found), next(iter(found.items()))
    figure, (top, bottom) = style.grid(2, max(_MAGNIFIED, 1 + len(found)), aspect=1.02)
    explained = f"{results.classes(model)[example.target]} {example.chances[example.target]:.0%}"
    style.show(top[0], example.image, f"{example.label}, predicted\n{explained}")
    for one, ((_, method), (shown,)) in zip(top[1:], found.items(), strict=False):
        _overlay(one, shown, signed, results.method_title(model, method))
    strongest = [value for value in np.unique(example.heatmap)[::-1][:_MAGNIFIED] if value > 0]
    for rank, (one, value) in enumerate(zip(bottom, strongest, strict=False), 1):
        region = example.heatmap == value
        y, x = ndimage.center_of_mass(region)
        reach = 0.75 * max(np.ptp(np.nonzero(region), axis=1)) + 2
        style.show(one, example.image, f"{results.method_title(model, first)} region {rank}")
        for outlined in (one, top[0]):
            outlined.contour(region, [0.5], colors=style.COLOURS[7], linewidths=0.7)
        top[0].text(x, y, str(rank), color=style.COLOURS[7], ha="center", va="center")
        one.set(xlim=(x - reach, x + reach), ylim=(y + reach, y - reach))
    for unused in (*top[1 + len(found) :], *bottom[len(strongest) :]):
        unused.set_axis_off()
    style.colour_bar(figure, top, signed)
    return figure


def pixel_labels(results: Results, spec: Spec) -> Figure | None:
    """PLI's own map of each image, and its three-way labels."""
    model = results.models(spec)[0]
    if "pli" not in results.methods(model, spec) or not (
        shown := examples(results, model, "pli", spec, spec.images)
    ):
        return None
    rules, colours = (
        fitted_rules(results, results.study.repeats(model)[0]),
        ListedColormap(list(_PIXEL_LABELS.values())),
    )
    figure, grid = style.grid(3, len(shown), aspect=0.92, margin=0.6)
    for column, example in zip(grid.T, shown, strict=True):
        for one in column:
            style.show(one, example.image, example.label if one is column[0] else "")
        drawn = column[1].imshow(example.infection, cmap="inferno", vmin=0.1, vmax=1)
        column[2].imshow(
            rules.pixel_labels(np.asarray(example.infection)),
            cmap=colours,
            vmin=0,
            vmax=2,
            interpolation="nearest",
        )
        _outline(column[0], example)
    for one, name in zip(grid[:, 0], ["Image", "Defuzzified map", "Pixel labels"], strict=True):
        one.set_ylabel(name)
    figure.colorbar(drawn, ax=list(grid.ravel()), shrink=0.4, label=f"Degree of {results.classes(model)[1]}")
    patches = [Patch(color=colour, label=name) for name, colour in _PIXEL_LABELS.items()]
    figure.legend(handles=patches, loc="outside upper center", ncols=3)
    return figure
