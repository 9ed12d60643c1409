"""The few array operations that the formulas use, so that they are written once for NumPy and for Keras.

Every non-linear step is a product or goes through `each`, which is all that DeepLIFT needs to know. Guards
are on the argument of a logarithm, root or division: guarding the result would leave NaN in the gradient.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

Array = Any


class Arrays:
    """NumPy in float64. Arrays are (images, matrices, ...), and sums run over the last axis."""

    lib: Any = np
    noise = 1e-13  # An entropy under this is rounding error.

    def constant(self, values: np.ndarray) -> Array:
        return values

    def segment_sums(self, values: Array, segments: Array, count: Array) -> Array:
        return np.bincount(segments, values, count)

    def whole_numbers(self, values: Array) -> Array:
        return values.astype(np.intp)

    def linear(self, function: Callable[..., Array], *arrays: Array) -> Array:
        return function(*arrays)

    def each(self, function: Callable[[Array], Array], x: Array) -> Array:
        """A function of one number at a time."""
        return function(x)

    def product(self, function: Callable[[Array, Array], Array], x: Array, y: Array) -> Array:
        """A function that is linear in each of its two arguments."""
        return function(x, y)

    def sum(self, x: Array, axis: int = -1) -> Array:
        return self.linear(lambda x: self.lib.sum(x, axis=axis), x)

    def dot(self, x: Array, y: Array) -> Array:
        """The sum of `x * y`, keeping a last axis of length 1."""
        return np.vecdot(x, y)[..., None]

    def total(self, x: Array) -> Array:
        """The sum of `x`, keeping a last axis of length 1."""
        return x.sum(axis=-1, keepdims=True)

    def reshape(self, x: Array, shape: tuple[int, ...]) -> Array:
        return self.linear(lambda x: self.lib.reshape(x, shape), x)

    def join(self, arrays: list[Array]) -> Array:
        return self.linear(lambda *arrays: self.lib.concatenate(arrays, axis=-1), *arrays)

    def sum_by(self, x: Array, index: Array, bins: int) -> Array:
        """The sums (images, matrices, bins) of the entries of `x` that share an `index`."""
        lib, matrices = self.lib, index.shape[1]
        rows = lib.shape(index)[0] * matrices
        starts = lib.reshape(lib.arange(rows) * bins, (-1, matrices, 1))
        segments = lib.reshape(self.whole_numbers(index) + starts, (-1,))

        def sums(x: Array) -> Array:
            flat = self.segment_sums(lib.reshape(x, (-1,)), segments, rows * bins)
            return lib.reshape(flat, (-1, matrices, bins))

        return self.linear(sums, x)

    def guarded(
        self, function: Callable[..., Array], x: Array, floor: float = 0, instead: float = 0
    ) -> Array:
        """`function(x)` where `x` is above `floor`, and `instead` elsewhere."""
        where = self.lib.where
        return self.each(lambda x: where(x > floor, function(where(x > floor, x, 1.0)), instead), x)

    def inverse(self, x: Array, floor: float = 0, instead: float = 0) -> Array:
        return self.guarded(lambda x: 1 / x, x, floor, instead)

    def entropy(self, p: Array) -> Array:
        """In bits."""
        lib = self.lib
        return self.total(self.each(lambda p: p * lib.log(lib.where(p > 0, p, 1.0)), p)) * (-1 / math.log(2))
