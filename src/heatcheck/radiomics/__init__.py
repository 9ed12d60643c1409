"""Texture matrices and their 64 features, for one two-dimensional image. Nothing here imports Keras."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import coo_array

from heatcheck.errors import InputError
from heatcheck.radiomics.arrays import Arrays
from heatcheck.radiomics.cells import FAMILIES, Cells, count, families, family_sizes, key_of, parts_of
from heatcheck.radiomics.formulas import NAMES
from heatcheck.radiomics.packing import Packing
from heatcheck.study.base import validate
from heatcheck.study.texture import Texture

__all__ = ["NAMES", "features", "matrices", "quantise"]

_ROUNDING = (
    1e-3  # Of a level. A pixel on the border between two belongs to the lower, whatever its last bits.
)


def quantise(image: ArrayLike, n_levels: int = 256) -> np.ndarray:
    """Int32 levels from 1 to `n_levels`, in equal steps over (0, 1]. Black becomes 0, the background."""
    pixels = np.asarray(image, np.float32)
    if not (pixels.min(initial=0) >= -1 and pixels.max(initial=0) <= 2):  # Added noise may stray a little.
        raise InputError(f"Texture needs pixels in [0, 1]; got {pixels.min():g} to {pixels.max():g}.")
    return np.clip(np.ceil(pixels * n_levels - _ROUNDING), 0, n_levels).astype(np.int32, order="C")


def _counted(levels: ArrayLike, mask: ArrayLike | None, n_levels: int, **rest: Any) -> tuple[Cells, Texture]:
    if not isinstance(n_levels, int | np.integer) or not 1 <= n_levels <= 256:
        raise InputError(f"n_levels must be a whole number from 1 to 256; got {n_levels!r}.")
    settings, levels = validate(Texture, {"levels": n_levels, **rest}, ""), np.asarray(levels)
    if levels.ndim != 2 or levels.dtype.kind not in "uif":
        raise InputError(
            f"levels must be integers of shape (H, W); got {levels.dtype} of shape {levels.shape}."
        )
    inside = levels
    if mask is not None:
        mask = np.asarray(mask)
        if mask.shape != levels.shape or mask.dtype.kind not in "buif":
            raise InputError(f"mask must be numbers of shape {levels.shape}; got {mask.dtype} {mask.shape}.")
        inside, levels = levels[mask > 0], np.where(mask > 0, levels, 0)
    if not inside.size:
        raise InputError("There are no pixels to measure: the image or its mask is empty.")
    if inside.dtype.kind == "f" and (inside != np.floor(inside)).any():
        raise InputError("levels must be whole numbers; quantise(image, n_levels) makes them from pixels.")
    if inside.min() < 1 or inside.max() > n_levels:
        raise InputError(
            f"levels must be from 1 to n_levels={n_levels}; got {inside.min()} to {inside.max()}. "
            "If 0 is background, give mask=levels > 0."
        )
    return count(np.ascontiguousarray(levels, np.int32), settings), settings


def features(
    levels: ArrayLike,
    mask: ArrayLike | None = None,
    n_levels: int = 256,
    *,
    distances: Sequence[int] = (1,),
    radius: int = 1,
    threshold: int = 0,
    merge: bool = False,
) -> dict[str, float]:
    """The 64 features, by IBSI tag stem, of `levels` (H, W): integers from 1 to `n_levels` inside `mask`.

    `distances` separate the pixels of GLCM pairs. `radius` is that of the square window of GLDM and NGTDM,
    and `threshold` the largest difference in level that GLDM counts as alike. Features are averaged over
    directions and distances; with `merge` the matrices are added first instead.
    """
    cells, settings = _counted(
        levels, mask, n_levels, distances=distances, radius=radius, threshold=threshold
    )
    sizes = family_sizes(settings)
    if merge:
        matrix, column, level = parts_of(cells.keys)
        cells = Cells.summed(key_of(families(settings)[matrix], column, level), cells.values)
        sizes = (1,) * len(FAMILIES)
    packing = Packing.just_for(cells.keys, settings.levels, sizes)
    packed, slots = packing.pack(cells.keys, float)
    packed[0, slots] = cells.values
    return dict(zip(NAMES, packing.features(Arrays(), packed[:1], packed[None])[0].tolist(), strict=True))


def matrices(
    levels: ArrayLike,
    mask: ArrayLike | None = None,
    n_levels: int = 256,
    *,
    distances: Sequence[int] = (1,),
    radius: int = 1,
    threshold: int = 0,
) -> dict[str, Any]:
    """The counts behind `features`. Level g is row g - 1, and size s is column s - 1.

    "glcm" is (4 x distances, levels, levels) and symmetric, "glrlm" (4, levels, longest run), "glszm" a SciPy
    sparse array (levels, largest zone), and "gldm" (levels, pixels in a window). "ngtdm" is (levels, 2): the
    pixels that have a neighbour, and their summed distance from their neighbours' mean.
    """
    cells, settings = _counted(
        levels, mask, n_levels, distances=distances, radius=radius, threshold=threshold
    )
    (matrix, column, level), sizes = parts_of(cells.keys), family_sizes(settings)
    widths = {"glcm": settings.levels, "gldm": (2 * settings.radius + 1) ** 2, "ngtdm": 3}
    found = {}
    for index, name in enumerate(FAMILIES):
        own = families(settings)[matrix] == index
        where = matrix[own] - sum(sizes[:index]), level[own] - 1, column[own] - 1
        shape = sizes[index], settings.levels, widths.get(name) or column[own].max()
        found[name] = coo_array((cells.values[own], where), shape)
    pairs = found["glcm"].toarray()
    return {
        "glcm": pairs + pairs.transpose(0, 2, 1),
        "glrlm": found["glrlm"].toarray(),
        "glszm": found["glszm"].reshape(found["glszm"].shape[1:]),
        "gldm": found["gldm"].toarray()[0],
        "ngtdm": found["ngtdm"].toarray()[0, :, :2],
    }
