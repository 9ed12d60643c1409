"""The first layers of a network that sees only texture statistics."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import keras
import numpy as np
from keras import KerasTensor, layers, ops

from heatcheck.backend import Tensor
from heatcheck.radiomics.arrays import Arrays
from heatcheck.radiomics.encoding import Encoder, ListEncoder
from heatcheck.radiomics.formulas import NAMES
from heatcheck.radiomics.packing import Packing

_CONSTANT = 1e-6  # A feature whose deviation is under this share of its size varies by rounding alone.


class KerasArrays(Arrays):
    """`keras.ops` in float32."""

    lib = ops
    noise = 1e-5

    def constant(self, values: np.ndarray) -> Tensor:
        return ops.convert_to_tensor(values, "float32")

    def segment_sums(self, values: Tensor, segments: Tensor, count: Tensor) -> Tensor:
        return ops.segment_sum(values, segments, count)

    def dot(self, x: Tensor, y: Tensor) -> Tensor:
        return self.total(x * y)

    def total(self, x: Tensor) -> Tensor:
        return self.linear(lambda x: ops.sum(x, axis=-1, keepdims=True), x)

    def whole_numbers(self, values: Tensor) -> Tensor:
        return ops.cast(values, "int32")


@keras.saving.register_keras_serializable("heatcheck")
class TextureFeatures(keras.Layer):
    """Packed cells to the 64 features. Only the cells' values have a gradient, not their places."""

    def __init__(self, n_levels: int, matrices: Sequence[int], room: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**kwargs | {"dtype": "float32"})  # Half precision cannot hold the counts.
        self.packing = Packing(n_levels, tuple(matrices), tuple(room))

    def call(self, packed: Tensor) -> Tensor:
        return self.packing.features(KerasArrays(), packed[:, 0], ops.stop_gradient(packed))

    def compute_output_shape(self, shape: tuple) -> tuple:
        return shape[0], len(NAMES)

    def get_config(self) -> dict[str, Any]:
        return super().get_config() | asdict(self.packing)


def texture_input(encoder: Encoder) -> tuple[KerasTensor, KerasTensor]:
    """The model's input, and what a head or trunk goes on: raw features, or log counts in about [0, 1]."""
    cells = keras.Input(encoder.shape, name="texture")
    if isinstance(encoder, ListEncoder):
        return cells, TextureFeatures(**asdict(encoder.packing), name="texture_features")(cells)
    scale = 1 / math.log1p(encoder.height * encoder.width)
    return cells, layers.Rescaling(scale, name="log_counts")(ops.log1p(cells))


def standardiser(features: np.ndarray) -> layers.Layer:
    """A layer that gives training `features` (N, 64) mean 0 and deviation 1. A constant one becomes 0."""
    mean, deviation = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    scale = np.divide(1, deviation, out=np.zeros_like(mean), where=deviation > _CONSTANT * np.abs(mean))
    return layers.Rescaling(scale.tolist(), (-mean * scale).tolist(), dtype="float32", name="standardise")
