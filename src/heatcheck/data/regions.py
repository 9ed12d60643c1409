"""An image's annotated regions as masks."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from heatcheck.data.images import read_mask
from heatcheck.data.preprocessing import Preprocessing

REGION_COLUMNS = {"lung": "lung_mask", "lesion": "lesion_mask", "box": "boxes"}


def mask_of_boxes(boxes: Iterable[Sequence[float]], shape: tuple[int, int]) -> np.ndarray:
    """The pixels whose centres lie in any of the boxes (x, y, width, height)."""
    rows, columns = (axis + 0.5 for axis in np.indices(shape, sparse=True))
    mask = np.zeros(shape, bool)
    for x, y, width, height in boxes:
        mask |= (rows >= y) & (rows < y + height) & (columns >= x) & (columns < x + width)
    return mask


def region_mask(row: Any, region: str, preprocessing: Preprocessing) -> np.ndarray:
    """A manifest row's region on the network's pixel grid; all False if the row has none."""
    cell = getattr(row, REGION_COLUMNS[region])
    if not cell:
        return np.zeros((preprocessing.height, preprocessing.width), bool)
    if region != "box":
        return preprocessing.fitted_mask(read_mask(cell))
    return preprocessing.fitted_mask(mask_of_boxes(json.loads(cell), (row.height, row.width)))


def region_masks(row: Any, preprocessing: Preprocessing) -> dict[str, np.ndarray]:
    """The regions that a manifest row has."""
    named = [region for region, column in REGION_COLUMNS.items() if getattr(row, column)]
    return {region: region_mask(row, region, preprocessing) for region in named}
