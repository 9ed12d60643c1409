"""What every method is asked, and the checks that their options share."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from heatcheck.errors import InputError
from heatcheck.models.classifier import PREDICTED, Classifier
from heatcheck.models.network import Network


@dataclass(frozen=True)
class Request:
    """Checked `images` (N, H, W, C) and `targets` (N, K). A method answers with maps (N, K, H, W).

    A target may be `PREDICTED`, which spares a forward pass to methods that meet the logits anyway.
    """

    classifier: Classifier
    network: Network
    images: np.ndarray
    targets: np.ndarray
    seed: int
    batch_size: int

    def blank_maps(self) -> np.ndarray:
        return np.zeros((*self.targets.shape, *self.images.shape[1:3]), np.float32)

    def resolved_targets(self) -> np.ndarray:
        return resolve(self.network, self.images, self.targets, self.batch_size)

    def each(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Each image in float32, with its class indices."""
        for image, targets in zip(self.images, self.resolved_targets(), strict=True):
            yield image.astype(np.float32), targets


def resolve(network: Network, images: np.ndarray, targets: np.ndarray, batch_size: int | None) -> np.ndarray:
    """`targets` with the predicted class in place of `PREDICTED`."""
    if (targets != PREDICTED).all():
        return targets
    return network.logits(images, batch_size).argmax(axis=1).astype(np.int32).reshape(targets.shape)


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise InputError(f"{name} must be a whole number, {least} or more; got {value!r}.")
    return int(value)


def positive(name: str, value: Any, *, or_zero: bool = False) -> float:
    if not isinstance(value, int | float | np.number) or not (0 < value < np.inf or (or_zero and value == 0)):
        raise InputError(f"{name} must be a number above 0{', or 0' * or_zero}; got {value!r}.")
    return float(value)
