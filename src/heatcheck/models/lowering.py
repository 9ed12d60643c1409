"""Translate a traced graph's layers into steps. Layers match by exact class: a subclass may do anything."""

import functools
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from heatcheck.backend import Tensor
from heatcheck.models.graph import Call, Graph
from heatcheck.models.steps import Kind, Step, Weights, Window, convolve, pad
from heatcheck.models.texture_layers import TextureFeatures

_ELEMENTWISE = {
    *("relu", "relu6", "leaky_relu", "elu", "selu", "celu", "gelu", "silu", "hard_silu", "mish", "softplus"),
    *("sigmoid", "hard_sigmoid", "log_sigmoid", "tanh", "hard_tanh", "softsign", "exponential"),
    *("exp", "log1p", "abs", "absolute", "square", "negative"),
}
_ACTIVATION_LAYERS = {layers.ReLU: "relu", layers.LeakyReLU: "leaky_relu", layers.ELU: "elu"}
_IDLE_IN_INFERENCE = (
    layers.Identity,
    layers.Dropout,
    layers.SpatialDropout2D,
    layers.AlphaDropout,
    layers.GaussianDropout,
    layers.GaussianNoise,
    layers.ActivityRegularization,
)
_LINEAR_LAYERS = (layers.GlobalAveragePooling2D, layers.Permute, layers.Cropping2D, layers.UpSampling2D)
_LINEAR_OPERATIONS = {"mean", "sum", "get_item", "transpose", "concatenate", "stack", "add", "subtract"}
_RESHAPING_OPERATIONS = {"reshape", "squeeze", "expand_dims"}


def _float(value: Any) -> Tensor:
    return ops.cast(ops.convert_to_tensor(value), "float32")


def _bias(layer: Any, channels: int) -> Tensor:
    return _float(layer.bias) if layer.use_bias else ops.zeros((channels,), "float32")


def _per_channel(value: Any) -> bool:
    return all(length == 1 for length in np.shape(value)[:-1])


def _scale_and_shift(layer: Any) -> tuple[Tensor, Tensor]:
    if isinstance(layer, layers.Rescaling):
        return _float(layer.scale), _float(layer.offset)
    if isinstance(layer, layers.Normalization):
        mean = _float(layer.mean)
        deviation = ops.maximum(ops.sqrt(_float(layer.variance)), keras.config.epsilon())
        return (deviation, mean) if layer.invert else (1 / deviation, -mean / deviation)
    scale = ops.rsqrt(_float(layer.moving_variance) + layer.epsilon)
    scale = scale * _float(layer.gamma) if layer.scale else scale
    return scale, (_float(layer.beta) if layer.center else 0) - scale * _float(layer.moving_mean)


class _Lowering:
    def __init__(self, shape: tuple[int, ...]) -> None:
        self.steps = [Step("input", "input", (), shape, lambda weights: None)]
        self.positions = {0: 0}

    def add(self, call: Call) -> None:
        self.call = call
        self.inputs = tuple(self.positions[number] for number in call.inputs)
        if len(call.outputs) > 1:
            together = self._as_written("opaque", shape=())
            for index, (number, shape) in enumerate(zip(call.outputs, call.shapes, strict=True)):
                pick = functools.partial(lambda index, weights, outputs: outputs[index], index)
                self.positions[number] = self._emit("opaque", pick, inputs=(together,), shape=shape)
            return
        operation = call.operation
        position = (
            self._layer(operation) if isinstance(operation, keras.Layer) else self._operation(operation)
        )
        self.positions[call.outputs[0]] = self._as_written("opaque") if position is None else position

    def _emit(self, kind: Kind, function: Callable[..., Tensor], **fields: Any) -> int:
        call = self.call
        usual = {"inputs": self.inputs, "shape": call.shapes[0], "detail": call.operation.__class__.__name__}
        self.steps.append(Step(kind=kind, name=call.path, function=function, **(usual | fields)))
        return len(self.steps) - 1

    def _as_written(self, kind: Kind, **fields: Any) -> int:
        """A step that calls the layer itself, with its weights handed in as arguments."""
        call = self.call
        variables = [v for v in keras.tree.flatten(call.arguments) if isinstance(v, keras.Variable)]
        variables += getattr(call.operation, "weights", [])

        def function(weights: Weights, *inputs: Tensor) -> Tensor:
            with keras.StatelessScope(list(zip(variables, weights, strict=True))):
                outputs = keras.tree.flatten(call(*inputs))
            outputs = [_float(y) if keras.backend.is_float_dtype(y.dtype) else y for y in outputs]
            return outputs[0] if len(outputs) == 1 else outputs

        return self._emit(kind, function, weights=lambda: [ops.copy(v) for v in variables], **fields)

    def _shape(self, index: int = 0) -> tuple[int, ...]:
        return self.steps[self.inputs[index]].shape

    def _aligned(self) -> bool:
        """Whether all inputs are feature maps of the output's height and width."""
        return all(
            len(s := self.steps[i].shape) == 3 and s[:2] == self.call.shapes[0][:2] for i in self.inputs
        )

    def _layer(self, layer: Any) -> int | None:
        kind = layer.__class__
        if getattr(layer, "data_format", None) == "channels_first" or layer.quantization_mode:
            return None
        if any(None in shape for shape in (*self.call.shapes, *(self.steps[i].shape for i in self.inputs))):
            return None
        augments = kind.__name__.startswith("Rand") and getattr(layers, kind.__name__, None) is kind
        if kind in _IDLE_IN_INFERENCE or (augments and self._shape() == self.call.shapes[0]):
            return self.inputs[0]
        if kind in (layers.Conv2D, layers.DepthwiseConv2D, layers.SeparableConv2D):
            return self._activation(layer.activation, self._convolution(layer))
        if kind is layers.Dense:
            position = self._emit(
                "linear",
                lambda weights, x: ops.add(ops.matmul(x, weights[0]), weights[1]),
                weights=lambda: [_float(layer.kernel), _bias(layer, layer.units)],
                pointwise=True,
            )
            return self._activation(layer.activation, position)
        if kind is layers.Activation:
            return self._activation(layer.activation, self.inputs[0])
        if kind is layers.Softmax and len(self.inputs) == 1 and self._is_last_axis(layer.axis):
            return self._activation(keras.activations.softmax, self.inputs[0])
        if kind in _ACTIVATION_LAYERS:
            name = _ACTIVATION_LAYERS[kind]
            return self._emit("activation", lambda weights, x: layer.call(x), pointwise=True, detail=name)
        if kind is TextureFeatures:
            return self._emit("features", lambda weights, x: layer.call(x), layer=layer)
        if kind is layers.PReLU:
            return self._as_written("activation", detail="leaky_relu")
        if kind in (layers.BatchNormalization, layers.Rescaling, layers.Normalization):
            return self._affine(layer)
        if kind in (layers.MaxPooling2D, layers.AveragePooling2D):
            return self._pooling(layer)
        if kind is layers.ZeroPadding2D:
            window = Window(pads=layer.padding)
            return self._emit("pad", lambda weights, x: pad(window, x), window=window)
        return self._weightless(layer)

    def _weightless(self, layer: Any) -> int | None:
        kind = layer.__class__
        if kind in (layers.Flatten, layers.Reshape):
            shape = self.call.shapes[0]
            return self._emit("reshape", lambda weights, x: ops.reshape(x, (-1, *shape)))
        if kind is layers.GlobalMaxPooling2D:
            return self._emit("max_pool", lambda weights, x: layer.call(x))
        if kind in _LINEAR_LAYERS:
            return self._emit("linear", lambda weights, x: layer.call(x))
        if kind is layers.Resizing:
            return self._as_written("linear")
        if kind in (layers.Add, layers.Subtract, layers.Average, layers.Concatenate):
            return self._emit("linear", lambda weights, *xs: layer.call(list(xs)), pointwise=self._aligned())
        if kind is layers.Multiply:
            product = self.inputs[0]
            for factor in self.inputs[1:]:
                product = self._emit(
                    "multiply",
                    lambda weights, a, b: layer.call([a, b]),
                    inputs=(product, factor),
                    pointwise=self._aligned(),
                )
            return product
        return None

    def _operation(self, operation: Any) -> int | None:
        """Bare `keras.ops` calls and arithmetic, known by their class names since the classes are private."""
        if not type(operation).__module__.startswith("keras."):
            return None
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", type(operation).__name__).lower()
        args, kwargs = self.call.arguments
        constants = [a for a in keras.tree.flatten((args, kwargs)) if not isinstance(a, keras.KerasTensor)]
        pointwise = self._aligned() and all(np.isscalar(constant) for constant in constants)
        if name == "cast" and keras.backend.is_float_dtype(operation.dtype):
            return self.inputs[0]
        if name == "softmax" and self._is_last_axis(operation.axis):
            return self._activation(keras.activations.softmax, self.inputs[0])
        if name in _ELEMENTWISE:
            return self._as_written("activation", pointwise=True, detail=name)
        if name == "multiply":
            return self._as_written("multiply" if len(self.inputs) == 2 else "linear", pointwise=pointwise)
        divides = name in ("divide", "true_divide") and args and isinstance(args[0], keras.KerasTensor)
        if name in ("add", "subtract") or (divides and len(self.inputs) == 1):
            return self._as_written("linear", pointwise=pointwise)
        if name in _RESHAPING_OPERATIONS | _LINEAR_OPERATIONS:
            return self._as_written("reshape" if name in _RESHAPING_OPERATIONS else "linear")
        return None

    def _is_last_axis(self, axis: Any) -> bool:
        return keras.tree.flatten(axis) in ([-1], [len(self._shape())])

    def _activation(self, function: Callable[[Tensor], Tensor], position: int) -> int:
        name = getattr(function, "__name__", type(function).__name__)
        builtin = getattr(keras.activations, name, None) is function
        if builtin and name == "linear":
            return position
        known = builtin and name in _ELEMENTWISE
        return self._emit(
            "activation" if known else "opaque",
            lambda weights, x: function(x),
            inputs=(position,),
            pointwise=known,
            detail=name if builtin else f"custom activation {name}",
        )

    def _window(self, size: Any, strides: Any, dilation: Any, padding: str) -> Window:
        window = Window(tuple(size), tuple(strides), tuple(dilation))
        return replace(window, pads=window.same_pads(self._shape())) if padding == "same" else window

    def _convolution(self, layer: Any) -> int:
        window = self._window(layer.kernel_size, layer.strides, layer.dilation_rate, layer.padding)
        *size, channels = self.call.shapes[0]

        def emit(kind: Kind, window: Window, weights: Callable[[], Weights], **fields: Any) -> int:
            function = functools.partial(convolve, kind, window)
            pointwise = window == Window()
            return self._emit(kind, function, weights=weights, window=window, pointwise=pointwise, **fields)

        def weights() -> Weights:
            kernel = layer.pointwise_kernel if isinstance(layer, layers.SeparableConv2D) else layer.kernel
            return [_float(kernel), _bias(layer, channels)]

        if isinstance(layer, layers.SeparableConv2D):
            depth = self._shape()[-1] * layer.depth_multiplier
            spatial = emit(
                "depthwise",
                window,
                lambda: [_float(layer.depthwise_kernel), ops.zeros((depth,), "float32")],
                shape=(*size, depth),
            )
            return emit("conv", Window(), weights, inputs=(spatial,))
        if getattr(layer, "groups", 1) > 1:
            return self._emit("linear", functools.partial(convolve, "conv", window), weights=weights)
        return emit("conv" if isinstance(layer, layers.Conv2D) else "depthwise", window, weights)

    def _affine(self, layer: Any) -> int:
        if isinstance(layer, layers.BatchNormalization):
            per_channel = self._is_last_axis(layer.axis)
        else:
            per_channel = all(_per_channel(part) for part in _scale_and_shift(layer))
        if not per_channel:
            return self._as_written("linear")
        ones = ops.ones((self._shape()[-1],), "float32")
        return self._emit(
            "affine",
            lambda weights, x: x * weights[0] + weights[1],
            weights=lambda: [ops.reshape(part, (-1,)) * ones for part in _scale_and_shift(layer)],
            pointwise=True,
        )

    def _pooling(self, layer: Any) -> int:
        window = self._window(layer.pool_size, layer.strides, (1, 1), layer.padding)
        kind: Kind = "max_pool" if isinstance(layer, layers.MaxPooling2D) else "average_pool"
        return self._emit(kind, lambda weights, x: layer.call(x), window=window)


def lower(graph: Graph, shape: tuple[int, ...]) -> tuple[list[Step], dict[str, int], int]:
    """The graph's steps, the position of each named layer's output, and that of the model's output."""
    lowering = _Lowering(shape)
    for call in graph.calls:
        lowering.add(call)
    names = {path: lowering.positions[number] for path, number in graph.names.items()}
    return lowering.steps, names, lowering.positions[graph.output]
