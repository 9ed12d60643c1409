"""Figures of the images that the first selected model is trained on, and of what preprocessing loses."""

import numpy as np
from matplotlib.figure import Figure
from skimage.segmentation import mark_boundaries

from heatcheck.data.fidelity import restored
from heatcheck.data.images import read_image
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import steps_for
from heatcheck.data.store import Store
from heatcheck.data.superpixels import slic_labels
from heatcheck.report import style
from heatcheck.report.examples import examples
from heatcheck.report.results import Results
from heatcheck.study.data import Input
from heatcheck.study.outputs import Figure as Spec


def _views(results: Results, spec: Spec) -> tuple[str, list[Input]]:
    """The data set, and its first input of each size from smallest to largest."""
    data = results.study.data_of(results.models(spec)[0])
    by_size = {view.size: view for view in reversed(results.study.inputs(data).values())}
    return data, [by_size[size] for size in sorted(by_size)]


def samples(results: Results, spec: Spec) -> Figure | None:
    data, views = _views(results, spec)
    shown, store = (
        results.to_show(data, "train").drop_duplicates("label"),
        Store(results.folder.store(data, views[-1].name)),
    )
    if shown.empty:
        return None
    figure, axes = style.panels(len(shown), 4, margin=0.4)
    for panel, row in zip(axes, shown.itertuples(), strict=True):
        style.show(panel, store[row.id], row.label)
    return figure


def superpixels(results: Results, spec: Spec) -> Figure | None:
    """An explained image cut into a quarter of, three quarters of, as many as and half more than LIME's."""
    model = results.models(spec)[0]
    if "lime" not in results.methods(model, spec) or not (shown := examples(results, model, "lime", spec, 1)):
        return None
    used = results.study.explainers(model, spec.on, spec.split)["lime"].options.get("segments", 40)
    figure, axes = style.panels(4, 4, margin=0.5)
    for panel, share in zip(axes, (0.25, 0.75, 1, 1.5), strict=True):
        labels = slic_labels(shown[0].image, count := max(2, round(share * used)))
        outlined = mark_boundaries(
            np.broadcast_to(shown[0].image, (*labels.shape, 3)), labels, mode="subpixel"
        )
        style.show(
            panel,
            outlined,
            f"{count} asked for{' (used)' * (share == 1)}\n{len(np.unique(labels))} superpixels",
        )
    return figure


def fidelity(results: Results, spec: Spec) -> Figure:
    data, views = _views(results, spec)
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


def worst_ssim(results: Results, spec: Spec) -> Figure | None:
    data, (view, *_) = _views(results, spec)
    manifest, store = (
        results.read(results.folder.manifest(data)),
        Store(results.folder.store(data, view.name)),
    )
    worst = (
        results.ssim(data, view.size)[manifest.id.map(results.privacy(data).may_show)].dropna().nsmallest(4)
    )
    if worst.empty:
        return None
    figure, grid = style.grid(3, len(worst), aspect=0.92)
    for column, (row, value) in zip(grid.T, worst.items(), strict=True):
        original = read_image(manifest.image[row], color=view.color)
        original = original[steps_for(manifest.iloc[row], Preprocessing.of(view)).window(*original.shape[:2])]
        back = restored(store[row], original, view.interpolation)
        style.show(column[0], original, f"{manifest.label[row]}, SSIM {value:.3f}")
        style.show(column[1], back)
        style.show(column[2], np.clip(5 * np.abs(original - back), 0, 1))
    for panel, name in zip(grid[:, 0], ["Original", f"At {view.size} px", "Difference x 5"], strict=True):
        panel.set_ylabel(name)
    return figure
