"""The one forward pass that PLI makes: logits, each channel's mean, and evidence on the pixel grid."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from keras import ops

from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network, batches
from heatcheck.models.steps import Step, Weights, run

_GRID = (np.arange(8) + 0.5) / 8  # Shares of a side.


class Images(Protocol):
    """An array (N, H, W, C), or a view that reads the images at an array of rising indices."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: np.ndarray, /) -> Any: ...


class Batch(NamedTuple):
    rows: np.ndarray  # Which of the images these are.
    images: np.ndarray
    logits: np.ndarray
    means: np.ndarray  # (N, channels of all layers)
    spots: np.ndarray  # (N, places on a coarse grid, channels of all layers)
    evidence: np.ndarray  # (N, H, W, columns of the channel weights)


def _forward(
    steps: Sequence[Step], weights: Sequence[Weights], taps: Sequence[int], images: Tensor, mix: Tensor
) -> tuple[Tensor, ...]:
    values = run(steps, weights, {0: images})
    means, spots, evidence, start = [], [], 0, 0
    for tap in taps:
        height, width, channels = steps[tap].shape
        features = ops.reshape(values[tap], (-1, height * width, channels))
        means.append(ops.mean(features, axis=1))
        grid = (_GRID * height).astype(int)[:, None] * width + (_GRID * width).astype(int)
        spots.append(ops.take(features, grid.ravel(), axis=1))
        coarse = ops.matmul(features, mix[:, start : start + channels])
        coarse = ops.reshape(coarse, (-1, height, width, mix.shape[-1]))
        evidence += ops.image.resize(coarse, steps[0].shape[:2], data_format="channels_last")
        start += channels
    return values[len(steps) - 1], ops.concatenate(means, axis=1), ops.concatenate(spots, axis=2), evidence


def network_for(classifier: Classifier, images: Images) -> Network:
    first = images[:1] if isinstance(images, np.ndarray) else images[np.arange(min(len(images), 1))]
    return classifier.network(classifier.check_images(first))


def read(
    classifier: Classifier,
    images: Images,
    layers: Sequence[str],
    mix: np.ndarray,
    index: np.ndarray | None = None,
    batch_size: int | None = None,
) -> Iterator[Batch]:
    """Run the images, or those at `index`. Each column of `mix` weights the channels of all `layers`."""
    network = network_for(classifier, images)
    program, taps = network.taps([network.find_layer(name) for name in layers])
    forward = network.compiled(_forward, taps, layer=program)
    index = np.arange(len(images)) if index is None else index
    for part in batches(len(index), network.batch_size(batch_size)):
        pixels = np.asarray(images[index[part]], np.float32)
        if not (finite := np.isfinite(pixels).all(axis=(1, 2, 3))).all():
            raise InputError(f"Image {index[part][finite.argmin()]} has NaN or infinite pixels.")
        # A compiled function takes only arrays with a row for each image.
        outputs = forward(pixels, np.repeat(mix[None].astype(np.float32), len(pixels), axis=0))
        yield Batch(index[part], pixels, *map(ops.convert_to_numpy, outputs))


def channels_of(network: Network, layers: Sequence[str]) -> dict[str, int]:
    found = {name: network.find_layer(name) for name in layers}
    return {name: network.steps(layer)[network.position(layer)].shape[-1] for name, layer in found.items()}


def kernel_weights(classifier: Classifier) -> int:
    return sum(int(np.prod(weight.shape)) for weight in classifier.model.weights if len(weight.shape) > 1)
