"""An image's annotated regions as masks."""

import json
from typing import Any

import numpy as np

from heatcheck.data.images import read_mask
from heatcheck.data.preprocessing import Preprocessing

REGION_COLUMNS = {"lung": "lung_mask", "lesion": "lesion_mask", "box": "boxes"}


def region_mask(row: Any, region: str, preprocessing: Preprocessing) -> np.ndarray:
    """A manifest row's region on the network's pixel grid; all False if the row has none."""
    cell = getattr(row, REGION_COLUMNS[region])
    if not cell:
        return np.zeros((preprocessing.height, preprocessing.width), bool)
    if region != "box":
        return preprocessing.fitted_mask(read_mask(cell))
    mask = np.zeros((row.height, row.width), bool)
    for x, y, width, height in json.loads(cell):
        top, bottom, left, right = (max(0, round(edge)) for edge in (y, y + height, x, x + width))
        mask[top:bottom, left:right] = True
    return preprocessing.fitted_mask(mask)


def region_masks(row: Any, preprocessing: Preprocessing) -> dict[str, np.ndarray]:
    """The regions that a manifest row has."""
    named = [region for region, column in REGION_COLUMNS.items() if getattr(row, column)]
    return {region: region_mask(row, region, preprocessing) for region in named}
