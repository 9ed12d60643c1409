"""Metrics that explain again: after a small change of the image, of the weights, or of the class."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from scipy.stats import rankdata

from heatcheck.errors import InputError
from heatcheck.explainers.request import positive
from heatcheck.metrics.heatmaps import correlation, ssim, to_unit_range

# Shares of the image's range for noise and brightness; degrees for rotation.
USUAL_STRENGTH = {"noise": 0.02, "brightness": 0.05, "rotation": 5.0}


def _rotate(array: np.ndarray, degrees: float, mode: str = "nearest") -> np.ndarray:
    return ndimage.rotate(array, degrees, reshape=False, order=1, mode=mode) if degrees else array


def _perturb(
    image: np.ndarray, perturbation: str, strength: float, repeat: int, repeats: int, rng: np.random.Generator
) -> tuple[np.ndarray, float]:
    """A changed image, and the angle it was turned by. Shifts and turns alternate in sign and shrink."""
    if perturbation == "noise":
        return image + strength * np.ptp(image) * rng.standard_normal(image.shape, dtype=np.float32), 0.0
    amount = strength * (-1) ** repeat * (1 - repeat // 2 / ((repeats + 1) // 2))
    if perturbation == "brightness":
        return image + amount * np.ptp(image), 0.0
    return _rotate(image, amount), amount


def _ratio(change: np.ndarray, scale: np.ndarray) -> float:
    return float(np.linalg.norm(change) / np.linalg.norm(scale)) if scale.any() else np.nan


def continuity(
    image: np.ndarray,
    heatmap: np.ndarray,
    explain: Callable[[np.ndarray], np.ndarray],
    *,
    perturbation: str,
    strength: float | None,
    repeats: int,
    seed: int,
) -> dict[str, float]:
    """How far `explain(changed image)` moves from `heatmap`: the mean SSIM and MSE, and the worst ratios.

    A rotated image's map is turned back, and the corners that left the frame count as unchanged.
    """
    if perturbation not in USUAL_STRENGTH:
        raise InputError(f"perturbation must be one of {', '.join(USUAL_STRENGTH)}; got {perturbation!r}.")
    strength = USUAL_STRENGTH[perturbation] if strength is None else positive("strength", strength)
    rng, scaled = np.random.default_rng([seed, 1]), to_unit_range(heatmap)  # Not the method's own noise.
    rows = []
    for repeat in range(repeats):
        changed, angle = _perturb(image, perturbation, strength, repeat, repeats, rng)
        in_frame = _rotate(np.ones_like(heatmap), -angle, "constant") > 0.999
        other = np.where(in_frame, _rotate(explain(changed), -angle), heatmap)
        moved = to_unit_range(other) - scaled
        rows.append(
            [
                ssim(scaled, scaled + moved),
                np.mean(moved**2),
                _ratio(moved, (changed - image) / (np.ptp(image) or 1)),
                _ratio(other - heatmap, heatmap),
            ]
        )
    mean, worst = np.mean(rows, axis=0), np.max(rows, axis=0)
    return {
        "continuity_ssim": mean[0],
        "continuity_mse": mean[1],
        "lipschitz": worst[2],
        "max_sensitivity": worst[3],
    }


def similarity(first: np.ndarray, second: np.ndarray) -> float:
    """Spearman's correlation of two maps. A constant map is like another one, and unlike any other."""
    constant = [not np.ptp(side) for side in (first, second)]
    return float(all(constant)) if any(constant) else correlation(rankdata(first), rankdata(second))
