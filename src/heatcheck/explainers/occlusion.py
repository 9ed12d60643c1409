"""Occlusion sensitivity (Zeiler and Fergus 2014)."""

import numpy as np

from heatcheck.errors import InputError
from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.request import Request, whole_number
from heatcheck.models.patches import logit_drops


def _pixels(name: str, value: float, side: int) -> int:
    if isinstance(value, float | np.floating) and 0 < value < 1:
        return max(round(value * side), 1)
    try:
        return whole_number(name, value)
    except InputError:
        raise InputError(
            f"{name} must be a number of pixels or a share of the side under 1; got {value!r}."
        ) from None


def _positions(patch: float, stride: float | None, side: int) -> tuple[np.ndarray, int]:
    """Where patches start along one side, and their length. The last is flush with the edge."""
    length = _pixels("patch", patch, side)
    step = max(length // 2, 1) if stride is None else _pixels("stride", stride, side)
    if length > side:
        raise InputError(f"patch is {length} pixels, but the image has a side of {side}.")
    if step > length:
        raise InputError(f"A stride of {step} pixels would leave gaps between patches of {length}.")
    return np.unique([*range(0, side - length + 1, step), side - length]), length


def _coverage(starts: np.ndarray, length: int, side: int) -> np.ndarray:
    """A matrix (side, patches) that averages over the patches covering each pixel."""
    offsets = np.arange(side)[:, None] - starts
    covered = (offsets >= 0) & (offsets < length)
    return covered / covered.sum(axis=1, keepdims=True)


def occlusion(
    request: Request, *, patch: float = 0.125, stride: float | None = None, baseline: Baseline = 0.0
) -> np.ndarray:
    """The logit's drop when a patch is replaced by the baseline, averaged over the patches covering a pixel.

    `patch` and `stride` are pixels, or shares of each side if under 1. The default stride is half a patch.
    """
    height, width = request.images.shape[1:3]
    (tops, tall), (lefts, wide) = _positions(patch, stride, height), _positions(patch, stride, width)
    corners = np.stack(np.meshgrid(tops, lefts, indexing="ij"), axis=-1).reshape(-1, 2)
    down, across = _coverage(tops, tall, height), _coverage(lefts, wide, width)
    maps = request.blank_maps()
    for total, (image, targets) in zip(maps, request.each(), strict=True):
        baselines = baselines_for(image, baseline)
        for fill in baselines:
            drops = logit_drops(
                request.network, image, fill, corners, (tall, wide), targets, request.batch_size
            )
            total += down @ drops.T.reshape(-1, len(tops), len(lefts)) @ across.T / len(baselines)
    return maps
