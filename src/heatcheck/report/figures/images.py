"""Figures of the images that the first given run is trained on, and of what preprocessing loses."""

import numpy as np
from matplotlib.figure import Figure

from heatcheck.data.fidelity import restored
from heatcheck.data.images import read_image
from heatcheck.data.store import Store
from heatcheck.report import style
from heatcheck.report.results import Results
from heatcheck.study.data import Input
from heatcheck.study.study import Run


def _views(results: Results, runs: list[Run]) -> tuple[str, list[Input]]:
    """The data set, and its inputs from smallest to largest."""
    data = results.study.data_of(runs[0].model)
    return data, sorted(results.study.inputs(data).values(), key=lambda view: view.size)


def samples(results: Results, runs: list[Run]) -> Figure:
    data, views = _views(results, runs)
    classes, store = results.study.data[data].classes, Store(results.folder.store(data, views[-1].name))
    train = results.images(data, "train").sample(frac=1, random_state=results.study.seed)
    figure, axes = style.panels(len(classes), 4, margin=0.4)
    for panel, label in zip(axes, classes, strict=True):
        style.show(panel, store[train.id[train.label == label].iloc[0]], label)
    return figure


def fidelity(results: Results, runs: list[Run]) -> Figure:
    data, views = _views(results, runs)
    settings, labels = results.study.data[data], results.images(data).label
    figure, axes = style.panels(len(views), 3, aspect=1.05)
    for panel, view in zip(axes, views, strict=True):
        values = results.ssim(data, view.size).dropna()
        panel.boxplot(
            [values[labels == label] for label in settings.classes],
            widths=0.55,
            medianprops={"color": style.COLOURS[0], "linewidth": 1.5},
            flierprops={"markersize": 1.5, "markeredgecolor": style.GREY},
        )
        panel.set_xticks(range(1, len(settings.classes) + 1), settings.classes, rotation=30, ha="right")
        panel.set_title(f"{view.size} x {view.size} input")
        if settings.ssim_floor:
            panel.axhline(settings.ssim_floor, color=style.COLOURS[5], linestyle="--", linewidth=0.8)
    lowest = min(panel.get_ylim()[0] for panel in axes) - 0.005
    for panel in axes:
        panel.set_ylim(lowest, 1.002)
    axes[0].set_ylabel("SSIM with the original")
    return figure


def worst_ssim(results: Results, runs: list[Run]) -> Figure | None:
    data, (view, *_) = _views(results, runs)
    manifest, store = (
        results.read(results.folder.manifest(data)),
        Store(results.folder.store(data, view.name)),
    )
    worst = results.ssim(data, view.size).dropna().nsmallest(4)
    if worst.empty:
        return None
    figure, axes = style.panels(3 * len(worst), len(worst), aspect=0.92)
    grid = np.reshape(np.array(axes), (3, -1))
    for column, (row, value) in zip(grid.T, worst.items(), strict=True):
        original = read_image(manifest.image[row], color=view.color)
        back = restored(store[row], original, view.interpolation)
        style.show(column[0], original, f"{manifest.label[row]}, SSIM {value:.3f}")
        style.show(column[1], back)
        style.show(column[2], np.clip(5 * np.abs(original - back), 0, 1))
    for panel, name in zip(grid[:, 0], ["Original", f"At {view.size} px", "Difference x 5"], strict=True):
        panel.set_ylabel(name)
    return figure
