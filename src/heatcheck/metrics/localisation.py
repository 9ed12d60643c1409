"""Whether a map's positive evidence lies inside a mask. No network runs here."""

import numpy as np
from skimage.filters import threshold_otsu

from heatcheck.metrics.heatmaps import evidence, ssim

NAMES = ("iou", "dice", "ssim", "hit_rate", "share_inside")


def _region(strength: np.ndarray, threshold: float | str) -> np.ndarray:
    if threshold != "otsu":
        return strength >= threshold
    if not np.ptp(strength):
        return strength > 0
    # Cut at the upper edge of the bin that Otsu's method picks; its centre would split that bin.
    return strength > threshold_otsu(strength, nbins=256) + np.ptp(strength) / 512


def localise(heatmap: np.ndarray, mask: np.ndarray, threshold: float | str) -> dict[str, float]:
    """All localisation metrics of one map: NaN without a mask, and 0 for an empty map.

    `threshold` is "otsu" or a share of the map's peak. Where several pixels share the peak, the hit rate is
    the share of them inside the mask.
    """
    strength = evidence(heatmap)
    if not mask.any() or not strength.any():
        return dict.fromkeys(NAMES, 0.0 if mask.any() else np.nan)
    region = _region(strength, threshold)
    overlap = (region & mask).sum()
    return {
        "iou": overlap / (region | mask).sum(),
        "dice": 2 * overlap / (region.sum() + mask.sum()),
        "ssim": ssim(strength, mask),
        "hit_rate": mask[heatmap == heatmap.max()].mean(),
        "share_inside": strength[mask].sum() / strength.sum(),
    }
