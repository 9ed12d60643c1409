"""Logits of many copies of one image that each differ from it in one patch."""

import numpy as np

from heatcheck.models.network import Network
from heatcheck.models.steps import Pair


def logit_drops(
    network: Network,
    image: np.ndarray,
    fill: np.ndarray,
    corners: np.ndarray,
    size: Pair,
    targets: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    """How far the targets' logits fall (patches, K) when the patch at each corner is taken from `fill`."""

    def patched(part: slice) -> np.ndarray:
        copies = np.repeat(image[None], part.stop - part.start, axis=0)
        for copy, (top, left) in zip(copies, corners[part], strict=True):
            box = np.s_[top : top + size[0], left : left + size[1]]
            copy[box] = fill[box]
        return copies

    return (network.logits(image[None]) - network.logits_of(patched, len(corners), batch_size))[:, targets]
