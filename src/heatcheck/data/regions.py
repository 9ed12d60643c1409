"""An image's annotated regions as masks, and the preprocessing that depends on them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy import ndimage
from skimage.draw import polygon2mask

from heatcheck.data.images import read_mask
from heatcheck.data.preprocessing import Preprocessing, resize
from heatcheck.errors import InputError

REGIONS = ("lung", "lesion", "box")


def mask_of_boxes(boxes: Iterable[Sequence[float]], shape: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres lie in any of the boxes (x, y, width, height)."""
    rows, columns = (axis + 0.5 for axis in np.indices(shape, sparse=True))
    mask = np.zeros(shape, bool)
    for x, y, width, height in boxes:
        mask |= (rows >= y) & (rows < y + height) & (columns >= x) & (columns < x + width)
    return mask


def annotation(row: Any, region: str) -> np.ndarray | None:
    """A manifest row's region over its whole image, or None. A lesion is its mask, or else its polygon."""
    if region == "box":
        return mask_of_boxes(json.loads(row.boxes), (row.height, row.width)) if row.boxes else None
    if file := getattr(row, f"{region}_mask"):
        return read_mask(file)
    if region == "lesion" and row.polygon:
        return polygon2mask((row.height, row.width), np.array(json.loads(row.polygon))[:, ::-1] - 0.5)
    return None


def found_lungs(chances: np.ndarray, side: int, grow: float = 0) -> np.ndarray:
    """A segmenter's (S, S, 1) output as a mask of `side` pixels, widened by the share `grow` of that."""
    mask = resize(chances[..., 0], side, side) > 0.5
    if grow > 0 and mask.any():
        return ndimage.distance_transform_edt(~mask) <= grow * side
    return ndimage.distance_transform_edt(mask) > -grow * side if grow < 0 else mask


def steps_for(row: Any, preprocessing: Preprocessing, lungs: np.ndarray | None = None) -> Preprocessing:
    """The preprocessing of one manifest row. `lungs` replaces its own lung mask."""
    region = annotation(row, preprocessing.crop) if preprocessing.crop else None
    if preprocessing.crop == "lesion" and region is None:
        region = annotation(row, "box")
    if preprocessing.crop and (region is None or not region.any()):
        raise InputError(f"{row.image} has no {preprocessing.crop} annotation to be cropped to.")
    if preprocessing.lungs_only and lungs is None:
        lungs = annotation(row, "lung")
    return preprocessing.focused(region, lungs)


def _fitted(mask: np.ndarray, row: Any, steps: Preprocessing) -> np.ndarray:
    """A crop falls between the pixels of a coarse mask, so that is first brought to its image's size."""
    if steps.crop:
        mask = resize(mask.astype(np.float32), row.height, row.width, "nearest") > 0
    return steps.fitted_mask(mask)


def region_masks(row: Any, preprocessing: Preprocessing) -> dict[str, np.ndarray]:
    """The regions that a manifest row has, on the network's pixel grid."""
    steps, found = steps_for(row, preprocessing), {region: annotation(row, region) for region in REGIONS}
    return {region: _fitted(mask, row, steps) for region, mask in found.items() if mask is not None}


def region_mask(row: Any, region: str, preprocessing: Preprocessing) -> np.ndarray:
    """One region on the network's pixel grid; all False if the row has none."""
    if (mask := annotation(row, region)) is None:
        return np.zeros((preprocessing.height, preprocessing.width), bool)
    return _fitted(mask, row, steps_for(row, preprocessing))
