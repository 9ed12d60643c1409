"""What preprocessing loses: the SSIM of an image with its preprocessed self, resized back."""

import numpy as np
from skimage.metrics import structural_similarity

from heatcheck.data.preprocessing import resize


def restored(fitted: np.ndarray, original: np.ndarray, interpolation: str) -> np.ndarray:
    """A preprocessed image in the shape of its original."""
    return np.clip(resize(fitted, original.shape[0], original.shape[1], interpolation), 0, 1).reshape(
        original.shape
    )


def ssim(original: np.ndarray, fitted: np.ndarray, interpolation: str) -> float:
    """Wang et al. 2004 with scikit-image's 7-pixel window; NaN for an image smaller than that."""
    if min(original.shape[:2]) < 7:
        return np.nan
    back = restored(fitted, original, interpolation)
    return float(
        structural_similarity(original, back, data_range=1, channel_axis=2 if back.ndim == 3 else None)
    )
