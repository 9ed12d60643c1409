"""The look of all figures. Colours and colour maps are safe for colour-blind readers."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442")
GREY = "#777777"
PAGE_WIDTH = 7.2

mpl.rcParams.update(
    {
        "font.size": 8,
        "axes.titlesize": 8,
        "legend.fontsize": 7,
        "legend.frameon": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "lines.linewidth": 1.2,
        "lines.markersize": 3.5,
        "pdf.fonttype": 42,
        "text.parse_math": False,  # labels are users' text
    }
)


def panels(count: int, columns: int, aspect: float = 1.0, margin: float = 0.3) -> tuple[Figure, list[Axes]]:
    """`count` axes in rows on a page-wide figure. `aspect` is a panel's height over its width."""
    columns = min(columns, count)
    rows, side = -(-count // columns), min(PAGE_WIDTH / columns, 3.6)
    figure = Figure((side * columns, side * aspect * rows + margin), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def grid(rows: int, columns: int, aspect: float = 1.0, margin: float = 0.3) -> tuple[Figure, np.ndarray]:
    """`panels` as an array (rows, columns)."""
    figure, axes = panels(rows * columns, columns, aspect, margin)
    return figure, np.array(axes).reshape(rows, columns)


def legend(figure: Figure, axes: Axes, labels: Sequence[str]) -> None:
    """One legend above all panels, for the labelled artists of `axes`."""
    figure.legend(
        axes.get_legend_handles_labels()[0], labels, loc="outside upper center", ncols=min(len(labels), 5)
    )


def show(axes: Axes, image: np.ndarray, title: str = "") -> None:
    """An image in [0, 1], without ticks or frame."""
    axes.imshow(
        image[..., 0] if image.ndim == 3 and image.shape[2] == 1 else image, cmap="gray", vmin=0, vmax=1
    )
    axes.set(xticks=[], yticks=[], title=title, frame_on=False)


def colouring(signed: bool) -> ScalarMappable:
    """The colours of a map that has been divided by its peak."""
    return (
        ScalarMappable(Normalize(-1, 1), "RdBu_r") if signed else ScalarMappable(Normalize(0, 1), "inferno")
    )


def peak(heatmap: np.ndarray) -> float:
    """Where the colours end: the 99.5th percentile in size, so that one pixel cannot hide the rest."""
    size = np.abs(heatmap)
    return float(np.quantile(size, 0.995) or size.max() or 1)


def relative(heatmap: np.ndarray) -> np.ndarray:
    """A map over its peak, for display only."""
    return np.clip(heatmap / peak(heatmap), -1, 1)


def overlay(image: np.ndarray, values: np.ndarray, signed: bool) -> np.ndarray:
    """RGB of a `relative` map over an image of its size. The stronger the evidence, the more opaque."""
    opacity = 0.7 * np.sqrt(np.abs(values))[..., None]
    return (1 - opacity) * np.atleast_3d(image) + opacity * colouring(signed).to_rgba(values)[..., :3]


def colour_bar(figure: Figure, axes: Iterable[Axes], signed: bool) -> None:
    figure.colorbar(
        colouring(signed),
        ax=list(axes),
        label="Evidence, relative to peak",
        shrink=min(0.8, 2.5 / figure.get_figheight()),
        aspect=25,
    )


def save(figure: Figure, stem: Path, notice: str = "") -> None:
    """Write PNG at 300 dpi and PDF, with the notice on their face."""
    if notice:
        figure.supxlabel(notice, x=0.995, ha="right", fontsize=6.5, color=GREY, style="italic")
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    # Panels of a fixed aspect can push their titles over the edge of the page.
    whole = {"dpi": 300, "bbox_inches": figure.get_tightbbox().padded(0.04)}
    figure.savefig(stem.with_suffix(".png"), **whole, pil_kwargs={"compress_level": 3})  # type: ignore[arg-type]
    figure.savefig(stem.with_suffix(".pdf"), **whole, metadata={"CreationDate": None})  # type: ignore[arg-type]
