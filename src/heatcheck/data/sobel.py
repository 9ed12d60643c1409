"""Lung fields by edge enhancement and a threshold, after Matsuyama, Watanabe and Takahashi 2022.

The paper corrects each mask by hand. Here morphology does, with constants chosen on 150 radiographs.
"""

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.filters import threshold_otsu
from skimage.morphology import disk

from heatcheck.errors import InputError

_SIDE = 64  # Every length below is in pixels at this size.
_SOBEL = np.outer([1, 4, 6, 4, 1], [-1, -2, 0, 2, 1]) / 128
_MARGIN, _MEDIASTINUM, _CLOSING = 6, 3, 3
_OF_OTSU = 0.6  # Otsu's threshold itself leaves out the paler rim of a lung.


def _resized(values: np.ndarray, side: int) -> np.ndarray:
    picture = Image.fromarray(values.astype(np.float32))
    return np.asarray(picture.resize((side, side), Image.Resampling.BILINEAR))


def _enhanced(image: np.ndarray) -> np.ndarray:
    """With its edges brightened, so that they wall the lungs in."""
    edges = np.hypot(ndimage.correlate(image, _SOBEL), ndimage.correlate(image, _SOBEL.T))
    return ndimage.gaussian_filter(image, 0.7) + edges


def _depth(image: np.ndarray) -> np.ndarray:
    """How much darker a pixel is than the tissue to its left, right and below. Outside air has none."""
    peak = np.maximum.accumulate
    return np.min([peak(image, 1), peak(image[:, ::-1], 1)[:, ::-1], peak(image[::-1], 0)[::-1]], 0) - image


def _spine(image: np.ndarray) -> int:
    """The brightest column near the middle of the upper chest."""
    return 24 + int(np.argmax(ndimage.uniform_filter1d(image[10:40].mean(axis=0), 5)[24:40]))


def _one_lung(candidates: np.ndarray) -> np.ndarray:
    """The largest region, with the gaps that ribs leave closed and the rim that edges took given back."""
    regions, _ = ndimage.label(ndimage.binary_opening(candidates))
    largest = regions == 1 + np.argmax(np.bincount(regions.ravel(), minlength=2)[1:])
    closed = ndimage.binary_closing(np.pad(largest, _CLOSING), disk(_CLOSING))
    return ndimage.binary_dilation(ndimage.binary_fill_holes(closed[_CLOSING:-_CLOSING, _CLOSING:-_CLOSING]))


def sobel_lungs(image: np.ndarray) -> np.ndarray:
    """The (S, S) boolean lung mask of an upright frontal (S, S) radiograph in [0, 1], bones bright."""
    if image.ndim != 2 or image.shape[0] != image.shape[1]:
        raise InputError(f"Lung segmentation takes one square grey image; got the shape {image.shape}.")
    small = _resized(image, _SIDE)
    depth, spine = _depth(_enhanced(small)), _spine(small)
    inner = slice(_MARGIN, -_MARGIN)
    shared = threshold_otsu(depth[inner, inner])
    lungs = np.zeros(small.shape, bool)
    for half in (slice(spine - _MEDIASTINUM), slice(spine + _MEDIASTINUM + 1, None)):
        # One lung may be much paler than the other, so each has a say in its threshold.
        threshold = _OF_OTSU * (shared + threshold_otsu(depth[inner, half])) / 2
        candidates = np.zeros_like(lungs)
        candidates[3:, half] = depth[3:, half] > max(threshold, 1 / 255)
        lungs |= _one_lung(candidates)
    return _resized(lungs, len(image)) > 0.5
