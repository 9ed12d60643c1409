"""Another network that computes the same function, for testing implementation invariance."""

import copy
from collections import defaultdict

import keras
import numpy as np
from keras import layers

from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network

# A positive factor on a channel passes through these unchanged.
_HOMOGENEOUS = (
    layers.MaxPooling2D, layers.AveragePooling2D, layers.GlobalAveragePooling2D, layers.GlobalMaxPooling2D,
    layers.Flatten, layers.Dropout, layers.ZeroPadding2D,
)  # fmt: skip


def _pairs(model: keras.Model) -> list[tuple[keras.Layer, keras.Layer]]:
    """Each ReLU convolution whose output reaches just one convolution or dense layer, with that layer."""
    readers = defaultdict(list)
    for layer in model.layers[1:]:
        for tensor in keras.tree.flatten(layer.input):
            readers[id(tensor)].append(layer)
    pairs = []
    for first in model.layers:
        if type(first) is layers.Conv2D and first.activation is keras.activations.relu:
            after = readers[id(first.output)]
            while len(after) == 1 and isinstance(after[0], _HOMOGENEOUS):
                after = readers[id(after[0].output)]
            if (
                len(after) == 1
                and type(after[0]) in (layers.Conv2D, layers.Dense)
                and getattr(after[0], "groups", 1) == 1
            ):
                pairs.append((first, after[0]))
    return pairs


def equivalent(classifier: Classifier, network: Network, seed: int) -> Classifier | None:
    """The classifier with channels scaled by 1/4 to 4, and back in the next layer; None if none can be."""
    if not isinstance(classifier.model, keras.Function | keras.Sequential):
        return None
    model = network.remember(equivalent, lambda: keras.models.clone_model(classifier.model))
    if not (pairs := _pairs(model)):
        return None
    model.set_weights(classifier.model.get_weights())
    rng = np.random.default_rng(seed)
    for first, second in pairs:
        factors = 2 ** rng.uniform(-2, 2, first.filters)
        first.set_weights([weight * factors for weight in first.get_weights()])
        kernel, *bias = second.get_weights()
        second.set_weights([kernel / np.resize(factors, kernel.shape[-2])[:, None], *bias])
    twin = copy.copy(classifier)
    twin.model = model
    return twin
