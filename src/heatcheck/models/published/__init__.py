"""Published trunks with random weights, as flat graphs of core Keras layers.

Each takes square pixels in [-1, 1] and a factor on its channel counts, and returns its last feature map.
Those that come from Keras have one width only.
"""

from collections.abc import Callable

from keras import KerasTensor

from heatcheck.models.published import applications, inception
from heatcheck.models.published.resnet60 import extra_stage, resnet60

__all__ = ["TRUNKS", "extra_stage"]

TRUNKS: dict[str, Callable[[KerasTensor, float], KerasTensor]] = {
    "resnet50": applications.resnet50,
    "resnet60": resnet60,
    "googlenet": inception.googlenet,
    "inception_v4": inception.inception_v4,
    "vgg16": applications.vgg16,
    "vgg19": applications.vgg19,
    "efficientnet_b0": applications.efficientnet_b0,
}
