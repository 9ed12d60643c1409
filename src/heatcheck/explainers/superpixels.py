"""An image cut into superpixels that can be switched off one by one."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from heatcheck.data.superpixels import slic_labels
from heatcheck.errors import InputError
from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.request import Request, whole_number
from heatcheck.models.coalitions import coalition_logits


def superpixels(image: np.ndarray, segments: ArrayLike) -> np.ndarray:
    """Labels (H, W) from 0 up: about `segments` SLIC superpixels, or the regions of a label image."""
    if np.ndim(segments) == 0:
        segments = slic_labels(image, whole_number("segments", segments, 2))
    labels = np.asarray(segments)
    if labels.shape != image.shape[:2] or labels.dtype.kind not in "biu":
        raise InputError(
            f"segments must be a count or an integer label image of shape {image.shape[:2]}; "
            f"got {labels.dtype} of shape {labels.shape}."
        )
    return np.unique(labels, return_inverse=True)[1].reshape(labels.shape)


@dataclass(frozen=True)
class Game:
    """The targets' logits as a function of which superpixels are kept."""

    request: Request
    image: np.ndarray
    targets: np.ndarray
    labels: np.ndarray
    baselines: np.ndarray

    @property
    def players(self) -> int:
        return int(self.labels.max()) + 1

    def __call__(self, kept: np.ndarray) -> np.ndarray:
        """Logits (samples, K) for `kept` (samples, players), averaged over the baselines."""
        kept = np.asarray(kept, bool)
        network, size = self.request.network, self.request.batch_size
        logits = (
            coalition_logits(network, self.image, fill, self.labels, kept, self.targets, size)
            for fill in self.baselines
        )
        return sum(logits, np.zeros(1)) / len(self.baselines)

    def paint(self, values: np.ndarray) -> np.ndarray:
        """Maps (K, H, W) in which each pixel has its superpixel's entry of `values` (K, players)."""
        return np.asarray(values, np.float32)[:, self.labels]


def games(request: Request, segments: ArrayLike, baseline: Baseline) -> Iterator[Game]:
    for image, targets in request.each():
        yield Game(request, image, targets, superpixels(image, segments), baselines_for(image, baseline))
