"""Operations on one heatmap (H, W) that several metrics share."""

import numpy as np
from skimage.metrics import structural_similarity


def to_unit_range(heatmap: np.ndarray) -> np.ndarray:
    """The map stretched to [0, 1]. A constant map gives ones if it is positive, and zeros otherwise."""
    extent = np.ptp(heatmap)
    return (heatmap - heatmap.min()) / extent if extent else (heatmap > 0).astype(heatmap.dtype)


def evidence(heatmap: np.ndarray) -> np.ndarray:
    """The map's positive part, scaled so that its peak is 1. An empty map gives zeros."""
    peak = heatmap.max()
    return np.maximum(heatmap, 0) / peak if peak > 0 else np.zeros_like(heatmap)


def ssim(first: np.ndarray, second: np.ndarray) -> float:
    """Structural similarity of two maps in [0, 1], in windows of 7 pixels or as many as fit."""
    window = min(7, (min(first.shape) - 1) // 2 * 2 + 1)
    if window < 3:
        return np.nan
    return float(
        structural_similarity(first.astype(float), second.astype(float), win_size=window, data_range=1)
    )


def correlation(first: np.ndarray, second: np.ndarray) -> float:
    """Pearson's coefficient; NaN when either side is constant to within rounding."""
    if any(np.ptp(side) <= 1e-9 * np.abs(side).max() for side in (first, second)):
        return np.nan
    return float(np.corrcoef(first, second)[0, 1])


def describe(heatmap: np.ndarray) -> dict[str, float]:
    """Sparsity is the share of the image that Average Drop masks away. An empty map has no positive value."""
    return {"sparsity": 1 - float(to_unit_range(heatmap).mean()), "empty": float(heatmap.max() <= 0)}
