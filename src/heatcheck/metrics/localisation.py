"""Whether a map's positive evidence lies inside a mask. No network runs here."""

import numpy as np
from scipy.ndimage import distance_transform_edt
from skimage.filters import threshold_otsu

from heatcheck.metrics.heatmaps import evidence, ssim

_SCORES = ("iou", "dice", "ssim", "hit_rate", "share_inside")
_SHARES = ("share_outside", "density_inside", "density_boundary", "density_outside")
_BOUNDARY = 0.04  # of the longer side, to either side of the mask's edge


def _region(strength: np.ndarray, threshold: float | str) -> np.ndarray:
    if threshold != "otsu":
        return strength >= threshold
    if not np.ptp(strength):
        return strength > 0
    # Cut at the upper edge of the bin that Otsu's method picks; its centre would split that bin.
    return strength > threshold_otsu(strength, nbins=256) + np.ptp(strength) / 512


def _densities(strength: np.ndarray, mask: np.ndarray) -> dict[str, float]:
    """Evidence per unit area in three zones, where 1 is the image's mean."""
    reach = max(1, _BOUNDARY * max(mask.shape))
    near = distance_transform_edt(mask) + distance_transform_edt(~mask) <= reach
    near &= not mask.all()
    zones = {"inside": mask & ~near, "boundary": near, "outside": ~mask & ~near}
    return {
        f"density_{name}": strength[zone].mean() / strength.mean() if zone.any() else np.nan
        for name, zone in zones.items()
    }


def localise(heatmap: np.ndarray, mask: np.ndarray, threshold: float | str) -> dict[str, float]:
    """All localisation metrics of one map: NaN without a mask. An empty map scores 0, and has no shares.

    `threshold` is "otsu" or a share of the map's peak. Where several pixels share the peak, the hit rate is
    the share of them inside the mask.
    """
    strength = evidence(heatmap)
    if not mask.any() or not strength.any():
        return dict.fromkeys(_SCORES, 0.0 if mask.any() else np.nan) | dict.fromkeys(_SHARES, np.nan)
    region = _region(strength, threshold)
    overlap = (region & mask).sum()
    return {
        "iou": overlap / (region | mask).sum(),
        "dice": 2 * overlap / (region.sum() + mask.sum()),
        "ssim": ssim(strength, mask),
        "hit_rate": mask[heatmap == heatmap.max()].mean(),
        "share_inside": strength[mask].sum() / strength.sum(),
        "share_outside": strength[~mask].sum() / strength.sum(),
        **_densities(strength, mask),
    }
