"""GoogLeNet (Szegedy et al. 2015) and Inception-v4 (Szegedy et al. 2017), without auxiliary heads."""

from collections.abc import Callable
from dataclasses import dataclass

from keras import KerasTensor, layers

from heatcheck.models.published.common import MOMENTUM, scaled


@dataclass(frozen=True)
class _Conv:
    """A convolution with batch normalisation and ReLU."""

    filters: int
    kernel: int | tuple[int, int] = 1
    stride: int = 1
    padding: str = "same"


@dataclass(frozen=True)
class _Pool:
    """Pooling over 3 x 3."""

    kind: Callable[..., layers.Layer]
    stride: int
    padding: str = "same"


# A list runs its parts in turn. A tuple runs them side by side and joins their channels.
_Plan = _Conv | _Pool | list | tuple


def _build(x: KerasTensor, plan: _Plan, name: str, width: float, gamma: bool) -> KerasTensor:
    if isinstance(plan, list):
        for index, part in enumerate(plan, 1):
            x = _build(x, part, f"{name}_{index}", width, gamma)
        return x
    if isinstance(plan, tuple):
        branches = [_build(x, part, f"{name}_{'abcd'[i]}", width, gamma) for i, part in enumerate(plan)]
        return layers.Concatenate(name=f"{name}_out")(branches)
    if isinstance(plan, _Pool):
        return plan.kind(3, plan.stride, plan.padding, name=f"{name}_pool")(x)
    filters = scaled(plan.filters, width)
    x = layers.Conv2D(filters, plan.kernel, plan.stride, plan.padding, use_bias=False, name=f"{name}_conv")(x)
    x = layers.BatchNormalization(momentum=MOMENTUM, scale=gamma, name=f"{name}_bn")(x)
    return layers.Activation("relu", name=f"{name}_relu")(x)


def _module(ones: int, to_threes: int, threes: int, to_fives: int, fives: int, pooled: int) -> _Plan:
    """One row of GoogLeNet's Table 1."""
    return (
        _Conv(ones),
        [_Conv(to_threes), _Conv(threes, 3)],
        [_Conv(to_fives), _Conv(fives, 5)],
        [_Pool(layers.MaxPooling2D, 1), _Conv(pooled)],
    )


_HALVE = _Pool(layers.MaxPooling2D, 2)
_GOOGLENET: dict[str, _Plan] = {
    "stem": [_Conv(64, 7, 2), _HALVE, _Conv(64), _Conv(192, 3), _HALVE],
    "inception3a": _module(64, 96, 128, 16, 32, 32),
    "inception3b": _module(128, 128, 192, 32, 96, 64),
    "reduction3": _HALVE,
    "inception4a": _module(192, 96, 208, 16, 48, 64),
    "inception4b": _module(160, 112, 224, 24, 64, 64),
    "inception4c": _module(128, 128, 256, 24, 64, 64),
    "inception4d": _module(112, 144, 288, 32, 64, 64),
    "inception4e": _module(256, 160, 320, 32, 128, 128),
    "reduction4": _HALVE,
    "inception5a": _module(256, 160, 320, 32, 128, 128),
    "inception5b": _module(384, 192, 384, 48, 128, 128),
}


def _unpadded(filters: int, stride: int = 1) -> _Conv:
    return _Conv(filters, 3, stride, "valid")


_REDUCE, _AVERAGE = _Pool(layers.MaxPooling2D, 2, "valid"), _Pool(layers.AveragePooling2D, 1)
_ROW7, _COLUMN7, _ROW3, _COLUMN3 = (1, 7), (7, 1), (1, 3), (3, 1)
_BLOCK_A = (
    _Conv(96),
    [_Conv(64), _Conv(96, 3)],
    [_Conv(64), _Conv(96, 3), _Conv(96, 3)],
    [_AVERAGE, _Conv(96)],
)
_BLOCK_B = (
    _Conv(384),
    [_Conv(192), _Conv(224, _ROW7), _Conv(256, _COLUMN7)],
    [_Conv(192), _Conv(192, _COLUMN7), _Conv(224, _ROW7), _Conv(224, _COLUMN7), _Conv(256, _ROW7)],
    [_AVERAGE, _Conv(128)],
)
_FORK = (_Conv(256, _ROW3), _Conv(256, _COLUMN3))
_BLOCK_C = (
    _Conv(256),
    [_Conv(384), _FORK],
    [_Conv(384), _Conv(448, _COLUMN3), _Conv(512, _ROW3), _FORK],
    [_AVERAGE, _Conv(256)],
)
_INCEPTION_V4: dict[str, _Plan] = {
    "stem": [
        _unpadded(32, 2),
        _unpadded(32),
        _Conv(64, 3),
        (_REDUCE, _unpadded(96, 2)),
        ([_Conv(64), _unpadded(96)], [_Conv(64), _Conv(64, _ROW7), _Conv(64, _COLUMN7), _unpadded(96)]),
        (_unpadded(192, 2), _REDUCE),
    ],
    "inception_a": [_BLOCK_A] * 4,
    "reduction_a": (_unpadded(384, 2), [_Conv(192), _Conv(224, 3), _unpadded(256, 2)], _REDUCE),
    "inception_b": [_BLOCK_B] * 7,
    "reduction_b": (
        [_Conv(192), _unpadded(192, 2)],
        [_Conv(256), _Conv(256, _ROW7), _Conv(320, _COLUMN7), _unpadded(320, 2)],
        _REDUCE,
    ),
    "inception_c": [_BLOCK_C] * 3,
}


def googlenet(x: KerasTensor, width: float = 1.0) -> KerasTensor:
    """With batch normalisation in place of local response normalisation and the auxiliary heads' help.

    Its offsets replace the biases and it has no scales, so the trainable parameters are the published ones.
    """
    for name, plan in _GOOGLENET.items():
        x = _build(x, plan, name, width, gamma=False)
    return x


def inception_v4(x: KerasTensor, width: float = 1.0) -> KerasTensor:
    for name, plan in _INCEPTION_V4.items():
        x = _build(x, plan, name, width, gamma=True)
    return x
