"""The few kinds of step into which every model is translated, and how each one runs in float32."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor

# Without oneDNN, TensorFlow takes a convolution's gradient image by image, which is slow on small maps.
_FEW_PIXELS = 256

Pair = tuple[int, int]
Weights = Sequence[Tensor]
Kind = Literal[
    "input",
    "conv",  # Weights: kernel, bias.
    "winograd",  # A convolution. Weights: transformed kernel, bias.
    "depthwise",  # Weights: kernel, bias.
    "max_pool",
    "average_pool",
    "pad",
    "affine",  # Weights: a scale and a shift for each channel.
    "activation",  # Any function of one number at a time.
    "multiply",  # The product of two tensors.
    "reshape",
    "linear",  # Any other linear function, a constant offset allowed.
    "features",  # The layer of texture features.
    "opaque",  # A layer that we know nothing about. It runs as its author wrote it.
]


@dataclass(frozen=True)
class Window:
    """The input pixels that one output pixel reads. Each field is (rows, columns)."""

    size: Pair = (1, 1)
    strides: Pair = (1, 1)
    dilation: Pair = (1, 1)
    pads: tuple[Pair, Pair] = ((0, 0), (0, 0))

    def span(self, axis: int) -> int:
        return (self.size[axis] - 1) * self.dilation[axis] + 1

    def same_pads(self, shape: Sequence[int]) -> tuple[Pair, Pair]:
        """The padding that Keras calls "same", for an input of `shape`."""

        def along(axis: int) -> Pair:
            total = max(self.span(axis) - 1 - (shape[axis] - 1) % self.strides[axis], 0)
            return total // 2, total - total // 2

        return along(0), along(1)


@dataclass(frozen=True)
class Step:
    """`function(weights(), *inputs)`, where `inputs` are the positions of earlier steps."""

    kind: Kind
    name: str
    inputs: tuple[int, ...]
    shape: tuple[int, ...]
    function: Callable[..., Tensor]
    weights: Callable[[], Weights] = list
    window: Window | None = None
    pointwise: bool = False  # Each output pixel is the same function of the inputs' pixels at that place.
    detail: str = ""  # The activation's name, or the layer's class.
    layer: Any = None  # The layer itself, where DeepLIFT has a rule of its own for it.


def pad(window: Window, x: Tensor) -> Tensor:
    return ops.pad(x, ((0, 0), *window.pads, (0, 0)))


def dense(weights: Weights, x: Tensor) -> Tensor:
    """A convolution's output pixels (rows, channels), where `x` holds what each one reads, in turn."""
    kernel = ops.reshape(weights[0], (-1, weights[0].shape[-1]))
    return ops.add(ops.matmul(ops.reshape(x, (-1, kernel.shape[0])), kernel), weights[1])


def convolve(kind: Kind, window: Window, weights: Weights, x: Tensor) -> Tensor:
    ungrouped = kind == "conv" and weights[0].shape[2] == x.shape[3]
    if ungrouped and window == Window(tuple(x.shape[1:3]), window.strides):  # A dense layer in disguise.
        return dense(weights, x)[:, None, None]
    if ungrouped and window == Window(strides=window.strides):
        sampled = x if window == Window() else x[:, :: window.strides[0], :: window.strides[1]]
        if sampled.shape[1] * sampled.shape[2] <= _FEW_PIXELS and not backend.uses_onednn():
            return ops.reshape(dense(weights, sampled), (-1, *sampled.shape[1:3], weights[0].shape[-1]))
    padding = "valid"
    if window.pads != Window().pads:
        if window.pads == window.same_pads(x.shape[1:]):
            padding = "same"
        else:
            x = pad(window, x)
    operation = ops.conv if kind == "conv" else ops.depthwise_conv
    return ops.add(
        operation(x, weights[0], window.strides, padding, "channels_last", window.dilation), weights[1]
    )


Rule = Callable[[int, Step, Weights, list[Tensor]], Tensor]


def as_written(position: int, step: Step, weights: Weights, inputs: list[Tensor]) -> Tensor:
    return step.function(weights, *inputs)


def run(
    steps: Sequence[Step],
    weights: Sequence[Weights],
    known: dict[int, Tensor],
    *,
    until: int | None = None,
    rule: Rule = as_written,
) -> dict[int, Tensor]:
    """The output of every step up to position `until`, given those in `known`. `rule` runs one step."""
    values = dict(known)
    for position in range(len(steps) if until is None else until + 1):
        if position not in values:
            step = steps[position]
            values[position] = rule(position, step, weights[position], [values[i] for i in step.inputs])
    return values
