"""DeepLIFT's rule for the layer of texture features.

The formulas are sums, products and functions of one number. Each is given the rule that it has elsewhere in a
network: a function its slope between baseline and image, and each factor the mean of the other. So the
multipliers account exactly for every feature's change, even through a step such as "this level occurs".
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.models.texture_layers import KerasArrays, TextureFeatures

_NO_CHANGE = 1e-4  # Under this share of a value, a quotient of differences is mostly rounding.


@dataclass(frozen=True)
class _Change:
    """A value on the image and on the baseline. `offset` has the multipliers as its gradient."""

    actual: Tensor
    reference: Tensor
    offset: Tensor

    def __add__(self, other: Any) -> "_Change":
        if isinstance(other, _Change):
            return _linear(operator.add, self, other)
        actual = self.actual + other
        return _Change(actual, self.reference + other, self.offset + ops.zeros_like(actual))

    def __sub__(self, other: Any) -> "_Change":
        return self + other * -1

    def __mul__(self, other: Any) -> "_Change":
        if not isinstance(other, _Change):
            return _linear(lambda x: x * other, self)
        return _product(operator.mul, self, other)

    def __getitem__(self, index: Any) -> "_Change":
        return _linear(lambda x: x[index], self)


def _linear(function: Callable[..., Tensor], *changes: _Change) -> _Change:
    sides = zip(*((change.actual, change.reference, change.offset) for change in changes), strict=True)
    return _Change(*(function(*side) for side in sides))


def _product(function: Callable[[Tensor, Tensor], Tensor], x: _Change, y: _Change) -> _Change:
    offset = function(x.offset, y.actual + y.reference) + function(x.actual + x.reference, y.offset)
    return _Change(function(x.actual, y.actual), function(x.reference, y.reference), offset / 2)


class _Changes(KerasArrays):
    def product(self, function: Callable[[Tensor, Tensor], Tensor], x: _Change, y: _Change) -> _Change:
        return _product(function, x, y)

    def linear(self, function: Callable[..., Tensor], *arrays: Any) -> Any:
        return _linear(function, *arrays) if isinstance(arrays[0], _Change) else function(*arrays)

    def each(self, function: Callable[[Tensor], Tensor], x: _Change) -> _Change:
        actual, pull_back = backend.vjp(function, x.actual)
        reference, change = function(x.reference), x.actual - x.reference
        tiny = ops.abs(change) <= _NO_CHANGE * ops.abs(x.actual)
        secant = (actual - reference) / ops.where(tiny, 1.0, change)
        return _Change(
            actual, reference, x.offset * ops.where(tiny, pull_back(ops.ones_like(actual)), secant)
        )


def through_features(layer: TextureFeatures, actual: Tensor, reference: Tensor, offset: Tensor) -> Tensor:
    """A function of `offset` whose gradient is the layer's multipliers. Both inputs list the same cells."""
    values = _Change(actual[:, 0] + ops.zeros_like(reference[:, 0]), reference[:, 0], offset[:, 0])
    return layer.packing.features(_Changes(), values, reference).offset
