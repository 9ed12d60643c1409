"""Networks as flat graphs of core Keras layers, from pixels in [0, 1] to logits."""

from collections.abc import Callable, Sequence

import keras
from keras import KerasTensor, layers

from heatcheck.errors import InputError
from heatcheck.models import pretrained
from heatcheck.models.published import TRUNKS, extra_stage
from heatcheck.models.published.common import MOMENTUM
from heatcheck.models.texture_layers import texture_input
from heatcheck.radiomics.encoding import encoder_for
from heatcheck.study.models import Head, Network, Trunk


def _normalised(x: KerasTensor, layer: layers.Layer, activation: str | None) -> KerasTensor:
    x = layers.BatchNormalization(momentum=MOMENTUM)(layer(x))
    return layers.Activation(activation)(x) if activation else x


def _conv(filters: int, kernel: int = 3, strides: int = 1) -> layers.Layer:
    return layers.Conv2D(filters, kernel, strides, padding="same", use_bias=False)


def _cnn(x: KerasTensor, filters: Sequence[int]) -> KerasTensor:
    look = {"padding": "same", "activation": "relu", "kernel_initializer": "he_normal"}
    for block, width in enumerate(filters, 1):
        x = layers.Conv2D(width, 3, name=f"block{block}_conv", **look)(x)
        x = layers.MaxPooling2D(name=f"block{block}_pool")(x)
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


def unet(size: int, filters: Sequence[int]) -> keras.Model:
    """Grey pixels to each pixel's logits of background and lung (Ronneberger et al. 2015)."""
    pixels = keras.Input((size, size, 1), name="image")
    x, skips = layers.Rescaling(2.0, -1.0)(pixels), []
    for depth, width in enumerate(filters):
        x = _normalised(x, _conv(width, strides=2 if depth else 1), "relu")
        skips.append(x := _normalised(x, _conv(width), "relu") if depth else x)
    x = _normalised(x, _conv(filters[-1], 5), "relu")
    for width, skip in zip(filters[-2::-1], skips[-2::-1], strict=True):
        x = layers.UpSampling2D()(_normalised(x, _conv(width, 1), "relu"))
        x = _normalised(layers.Concatenate()([x, skip]), _conv(width), "relu")
    return keras.Model(pixels, layers.Conv2D(2, 1, dtype="float32", name="logits")(x), name="unet")


_SMALL: dict[str, Callable[[KerasTensor, Sequence[int]], KerasTensor]] = {
    "cnn": _cnn,
    "small_resnet": _small_resnet,
    "small_efficientnet": _small_efficientnet,
}
_POOLING = {
    "average": layers.GlobalAveragePooling2D,
    "max": layers.GlobalMaxPooling2D,
    "flatten": layers.Flatten,
    "average_2x2": layers.Flatten,
}


def _position(model: keras.Model, settings: Trunk, key: str) -> int:
    """Where the layer is that the setting `key` names."""
    names = [layer.name for layer in model.layers]
    if (name := getattr(settings, key)) not in names:
        raise InputError(
            f"{key}: {settings.architecture} has no layer {name!r}; its last are {', '.join(names[-12:])}"
        )
    return names.index(name)


def _body(network: Network) -> tuple[keras.Model, set[str]]:
    """Pixels to the last feature map, and the names of the layers that are pretrained."""
    settings, size = network.trunk, network.input.size
    if settings.weights:
        scale = [1 / deviation for deviation in pretrained.DEVIATION]
        offset = [-mean * factor for mean, factor in zip(pretrained.MEAN, scale, strict=True)]
        body = pretrained.trunk(settings.weights, size, first=layers.Rescaling(scale, offset))
        names = {layer.name for layer in body.layers}
        if settings.architecture == "resnet60":
            body = keras.Model(body.input, extra_stage(body.output))
        return body, names
    if network.texture:
        pixels, x = texture_input(encoder_for(network.texture, size))
    else:
        pixels = x = keras.Input((size, size, network.input.channels), name="image")
    if settings.architecture == "none":
        return keras.Model(pixels, x), set()
    x = layers.Rescaling(2.0, -1.0)(x)
    if settings.architecture in _SMALL:
        return keras.Model(pixels, _SMALL[settings.architecture](x, settings.filters)), set()
    return keras.Model(pixels, TRUNKS[settings.architecture](x, settings.width)), set()


def build_trunk(network: Network) -> keras.Model:
    """Pixels to pooled features, with only the layers that `tune` names left trainable."""
    settings, (body, learnt) = network.trunk, _body(network)
    if settings.architecture == "none":
        return body
    maps = body.layers[_position(body, settings, "until")].output if settings.until else body.output
    if network.head.pooling == "average_2x2" and maps.shape[1] > 1:
        maps = layers.AveragePooling2D(2, name="pooled")(maps)
    trunk = keras.Model(body.input, _POOLING[network.head.pooling](name="features")(maps))

    ends = {"all": 0, "none": len(trunk.layers)}
    start = ends[settings.tune] if settings.tune in ends else _position(trunk, settings, "tune")
    for index, layer in enumerate(trunk.layers):
        # Pretrained batch statistics stay as they are: small batches would only add noise to them.
        keeps_statistics = layer.name in learnt and isinstance(layer, layers.BatchNormalization)
        layer.trainable = index >= start and not keeps_statistics
    return trunk


def build_head(head: Head, classes: int, seed: int) -> list[layers.Layer]:
    """Pooled features to logits."""
    stack = [layers.BatchNormalization(momentum=MOMENTUM, name="head_norm")] if head.batch_norm else []
    for index, units in enumerate([*head.dense, classes]):
        if head.dropout and (index or head.drop_features):
            stack.append(layers.Dropout(head.dropout, seed=seed + index, name=f"head_dropout_{index}"))
        if index < len(head.dense):
            stack.append(
                layers.Dense(units, "relu", kernel_initializer=head.initializer, name=f"head_dense_{index}")
            )
        else:
            stack.append(layers.Dense(units, dtype="float32", name="logits"))
    return stack


def attach(trunk: keras.Model, stack: Sequence[layers.Layer]) -> keras.Model:
    """One flat model of the trunk followed by the layers."""
    x = trunk.output
    for layer in stack:
        x = layer(x)
    return keras.Model(trunk.input, x, name="classifier")
