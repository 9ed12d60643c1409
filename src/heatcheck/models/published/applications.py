"""Trunks from `keras.applications`, set up to be trained from scratch."""

from collections.abc import Callable

import keras
from keras import KerasTensor, layers

from heatcheck.models.published.common import MOMENTUM


def _build(application: Callable[..., keras.Model], pixels: KerasTensor) -> keras.Model:
    model = application(include_top=False, weights=None, input_tensor=pixels)
    for layer in model.layers:
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = MOMENTUM
    return model


def _vgg(application: Callable[..., keras.Model], pixels: KerasTensor) -> KerasTensor:
    """With He's initialisation: under Glorot's each convolution halves the variance, and the signal fades."""
    model = _build(application, pixels)
    for layer in model.layers:
        if isinstance(layer, layers.Conv2D):
            layer.kernel.assign(keras.initializers.HeUniform()(layer.kernel.shape))
    return model.output


def vgg16(pixels: KerasTensor, width: float = 1.0) -> KerasTensor:
    return _vgg(keras.applications.VGG16, pixels)


def vgg19(pixels: KerasTensor, width: float = 1.0) -> KerasTensor:
    return _vgg(keras.applications.VGG19, pixels)


def resnet50(pixels: KerasTensor, width: float = 1.0) -> KerasTensor:
    return _build(keras.applications.ResNet50, pixels).output


def efficientnet_b0(pixels: KerasTensor, width: float = 1.0) -> KerasTensor:
    """Keras's graph begins by dividing by 255, which is undone in advance."""
    return _build(keras.applications.EfficientNetB0, layers.Rescaling(255.0)(pixels)).output
