"""Networks as flat graphs of core Keras layers, from pixels in [0, 1] to logits."""

from collections.abc import Callable, Sequence

import keras
from keras import KerasTensor, layers

from heatcheck.errors import InputError
from heatcheck.models import pretrained
from heatcheck.study.models import Head, Network

# Keras's 0.99 leaves the moving statistics far behind in runs of a few hundred steps.
_MOMENTUM = 0.9


def _normalised(x: KerasTensor, layer: layers.Layer, activation: str | None) -> KerasTensor:
    x = layers.BatchNormalization(momentum=_MOMENTUM)(layer(x))
    return layers.Activation(activation)(x) if activation else x


def _conv(filters: int, kernel: int = 3, strides: int = 1) -> layers.Layer:
    return layers.Conv2D(filters, kernel, strides, padding="same", use_bias=False)


def _cnn(x: KerasTensor, filters: Sequence[int]) -> KerasTensor:
    for width in filters:
        x = layers.Conv2D(width, 3, padding="same", activation="relu", kernel_initializer="he_normal")(x)
        x = layers.MaxPooling2D()(x)
    return x


def _small_resnet(x: KerasTensor, filters: Sequence[int]) -> KerasTensor:
    """Each stage halves the size, then adds one residual convolution."""
    for width in filters:
        x = _normalised(x, _conv(width, strides=2), "relu")
        x = layers.Activation("relu")(layers.Add()([x, _normalised(x, _conv(width), None)]))
    return x


def _small_efficientnet(x: KerasTensor, filters: Sequence[int]) -> KerasTensor:
    """A stem, then stages of a strided depthwise and a pointwise convolution, with swish."""
    x = _normalised(x, _conv(filters[0], strides=2), "silu")
    for width in filters[1:]:
        x = _normalised(x, _conv(width, 1), "silu")
        x = _normalised(x, layers.DepthwiseConv2D(5, 2, padding="same", use_bias=False), "silu")
    return _normalised(x, _conv(filters[-1], 1), "silu")


_FROM_SCRATCH: dict[str, Callable[[KerasTensor, Sequence[int]], KerasTensor]] = {
    "cnn": _cnn,
    "small_resnet": _small_resnet,
    "small_efficientnet": _small_efficientnet,
}
_POOLING = {
    "average": layers.GlobalAveragePooling2D,
    "max": layers.GlobalMaxPooling2D,
    "flatten": layers.Flatten,
}


def build_trunk(network: Network) -> keras.Model:
    """Pixels to pooled features, with only the layers that `tune` names left trainable."""
    settings, size = network.trunk, network.input.size
    if settings.weights:
        scale = [1 / deviation for deviation in pretrained.DEVIATION]
        offset = [-mean * factor for mean, factor in zip(pretrained.MEAN, scale, strict=True)]
        body = pretrained.trunk(settings.weights, size, first=layers.Rescaling(scale, offset))
        pixels, maps = body.input, body.output
    else:
        pixels = keras.Input((size, size, network.input.channels), name="image")
        maps = _FROM_SCRATCH[settings.architecture](layers.Rescaling(2.0, -1.0)(pixels), settings.filters)
    trunk = keras.Model(pixels, _POOLING[network.head.pooling](name="features")(maps))

    starts = {"all": 0, "none": len(trunk.layers)} | {layer.name: i for i, layer in enumerate(trunk.layers)}
    if settings.tune not in starts:
        last = ", ".join([layer.name for layer in trunk.layers if layer.weights][-8:])
        raise InputError(f"tune: {settings.architecture} has no layer {settings.tune!r}; its last are {last}")
    for index, layer in enumerate(trunk.layers):
        # Pretrained batch statistics stay as they are: small batches would only add noise to them.
        keeps_statistics = settings.weights and isinstance(layer, layers.BatchNormalization)
        layer.trainable = index >= starts[settings.tune] and not keeps_statistics
    return trunk


def build_head(head: Head, classes: int, seed: int) -> list[layers.Layer]:
    """Pooled features to logits."""
    stack = [layers.BatchNormalization(momentum=_MOMENTUM, name="head_norm")] if head.batch_norm else []
    for index, units in enumerate([*head.dense, classes]):
        if head.dropout:
            stack.append(layers.Dropout(head.dropout, seed=seed + index, name=f"head_dropout_{index}"))
        if index < len(head.dense):
            stack.append(layers.Dense(units, activation="relu", name=f"head_dense_{index}"))
        else:
            stack.append(layers.Dense(units, dtype="float32", name="logits"))
    return stack


def attach(trunk: keras.Model, stack: Sequence[layers.Layer]) -> keras.Model:
    """One flat model of the trunk followed by the layers."""
    x = trunk.output
    for layer in stack:
        x = layer(x)
    return keras.Model(trunk.input, x, name="classifier")
