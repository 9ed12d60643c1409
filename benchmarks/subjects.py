"""The models and images that every library is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import keras_hub
import numpy as np
from skimage.transform import resize

from heatcheck import read_image
from heatcheck.data.phantom import chest
from heatcheck.explainers.superpixels import superpixels
from heatcheck.models.pretrained import DEVIATION, MEAN

SUPERPIXELS = 40


def _dense_head(head: keras.Sequential, x: keras.KerasTensor) -> keras.KerasTensor:
    """VGG's head as Dense layers. keras-hub writes them as convolutions, which would slow the peers down."""
    x = keras.layers.Reshape((7 * 7 * x.shape[-1],))(x)
    for layer in (layer for layer in head.layers if layer.weights):
        kernel, bias = layer.get_weights()
        dense = keras.layers.Dense(len(bias), layer.activation, kernel_initializer="zeros")
        x = dense(x)
        dense.set_weights([kernel.reshape(-1, len(bias)), bias])
    return x


def imagenet_classifier(name: str) -> keras.Model:
    """timm's model with its own head, as one flat graph that ends in logits, which every peer can read."""
    classifier = keras_hub.models.ImageClassifier.from_preset(f"hf://timm/{name}")
    x = classifier.backbone.output
    for layer in classifier.layers[classifier.layers.index(classifier.backbone) + 1 :]:
        x = _dense_head(layer, x) if isinstance(layer, keras.Sequential) else layer(x)
    return keras.Model(classifier.backbone.input, x)


def pixels(paths: Sequence[Path], count: int, size: int) -> np.ndarray:
    """`count` normalised images from `paths`, repeated if too few, or phantoms if there are none."""
    if paths:
        images = [read_image(paths[index % len(paths)], color=True) for index in range(count)]
    else:
        images = [chest("COVID", size=size, seed=seed).image[..., None] for seed in range(count)]
    return ((np.stack([resize(image, (size, size)) for image in images]) - MEAN) / DEVIATION).astype(
        np.float32
    )


@dataclass(frozen=True)
class Subject:
    model: keras.Model
    images: np.ndarray
    targets: np.ndarray
    batch_size: int

    @classmethod
    def of(cls, model: keras.Model, images: np.ndarray, batch_size: int) -> "Subject":
        return cls(model, images, np.argmax(model(images), axis=1), batch_size)

    def fresh(self, which: slice | list[int]) -> "Subject":
        """Some of the images, with a model object for which nothing has been compiled."""
        model = keras.Model(self.model.input, self.model.output)
        return Subject(model, self.images[which], self.targets[which], self.batch_size)

    @property
    def one_hot(self) -> np.ndarray:
        return np.eye(self.model.output.shape[-1], dtype=np.float32)[self.targets]

    @property
    def last_feature_map(self) -> str:
        return [layer.name for layer in self.model.layers if len(layer.output.shape) == 4][-1]

    @property
    def labels(self) -> np.ndarray:
        """The superpixels of the first image."""
        return superpixels(self.images[0], SUPERPIXELS)
