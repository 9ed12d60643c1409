"""Cutting an image into superpixels."""

import numpy as np
from skimage.segmentation import slic

_COMPACTNESS = 0.2  # For one channel with a range of 1.


def slic_labels(image: np.ndarray, count: int) -> np.ndarray:
    """About `count` SLIC superpixels of an (H, W, C) image."""
    compactness = _COMPACTNESS * np.sqrt(image.shape[-1])
    return slic(image, count, compactness=compactness, sigma=1, convert2lab=False, channel_axis=-1)
