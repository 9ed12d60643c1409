"""The parts of an image that a probe is given. The page draws its evidence with the same functions."""

from typing import Any

import numpy as np
from scipy import ndimage

from heatcheck.data.preprocessing import resize
from heatcheck.data.regions import annotation

BORDER = 0.1
THUMBNAIL = 8
# Masks are drawn loosely, so they are widened by this share of the side before the rest counts as outside.
WIDENING = 0.03


def border(images: np.ndarray) -> np.ndarray:
    """Square (..., side, side) images with all but their frame black."""
    edge, frames = int(BORDER * images.shape[-1]), images.copy()
    frames[..., edge:-edge, edge:-edge] = 0
    return frames


def _mask(row: Any, region: str, side: int) -> np.ndarray:
    mask = annotation(row, region)
    return np.zeros((side, side), bool) if mask is None else resize(mask.astype(np.float32), side, side) > 0.1


def widened_mask(row: Any, region: str, side: int) -> np.ndarray:
    return ndimage.maximum_filter(_mask(row, region, side), 2 * round(WIDENING * side) + 1)


def seen(image: np.ndarray, row: Any, view: str) -> np.ndarray:
    """A square grey image as the probe of that name saw it."""
    side = len(image)
    if view == "border":
        return border(image)
    if view == "thumbnail":
        return resize(resize(image, THUMBNAIL, THUMBNAIL, "box"), side, side, "nearest")
    if view == "no_lung":
        return image * ~_mask(row, "lung", side)
    if view == "no_lesion":
        return image * ~(_mask(row, "lesion", side) | _mask(row, "box", side))
    mask = widened_mask(row, view.removeprefix("outside_").removesuffix("_shape"), side)
    return image * ~mask if view.startswith("outside_") else mask.astype(np.float32)
