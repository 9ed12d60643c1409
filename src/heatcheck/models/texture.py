"""A model that sees only texture statistics, as a classifier of pixels."""

import copy
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NoReturn

import keras
import numpy as np

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network, network_of
from heatcheck.models.steps import Step
from heatcheck.radiomics.cells import Cells
from heatcheck.radiomics.encoding import Encoder


class EncodedNetwork(Network):
    """`inner` behind a function in NumPy, which no gradient and no fast path can see through."""

    def __init__(
        self, inner: Network, shape: tuple[int, ...], encode: Callable[[np.ndarray], np.ndarray]
    ) -> None:
        self.inner, self.shape, self._encode = inner, shape, encode
        self.activation, self.units, self.classes = inner.activation, inner.units, inner.classes

    def randomised(self, seed: int) -> "EncodedNetwork":
        twin = copy.copy(self)
        twin.inner = self.inner.randomised(seed)
        return twin

    def steps(self, layer: int | None = None) -> list[Step]:
        return [
            Step("input", "input", (), self.shape, self.weights),
            Step("opaque", "texture", (0,), (self.classes,), self.weights),
        ]

    def weights(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "This model sees texture statistics, so no gradient reaches its pixels. Use "
            "integrated_gradients, deeplift or gradcam with the default engine, or occlusion, lime or shap."
        )

    find_layer = stages = taps = compiled = weights

    def remember(self, key: Hashable, make: Callable[[], Any]) -> Any:
        return self.inner.remember((EncodedNetwork, self.shape, key), make)

    def batch_size(self, requested: int | None) -> int:
        return min(super().batch_size(requested), self.inner.batch_size(requested))

    def logits_of(
        self,
        make: Callable[[slice], np.ndarray],
        count: int,
        batch_size: int | None,
        classes: np.ndarray | None = None,
    ) -> np.ndarray:
        size = self.batch_size(batch_size)
        return self.inner.logits_of(lambda part: self._encode(make(part)), count, size, classes)


class TextureClassifier(Classifier):
    """`model` takes what `encoder` makes of pixels. `baselines` are `encoder.cells` of training images."""

    def __init__(
        self, model: keras.Model, encoder: Encoder, baselines: Sequence[Cells] = (), **options: Any
    ) -> None:
        super().__init__(model, **options)
        if (declared := super().input_shape) != encoder.shape:
            raise InputError(
                f"The model takes arrays of shape {declared}; its encoder makes {encoder.shape}."
            )
        self.encoder, self.baselines = encoder, list(baselines)

    @property
    def input_shape(self) -> tuple[int | None, ...]:
        return self.encoder.height, self.encoder.width, None

    @cached_property
    def _head(self) -> tuple[str | None, int]:
        network = network_of(self.model, self.encoder.shape)
        return network.activation, network.units

    def network(self, images: np.ndarray) -> EncodedNetwork:
        inner = super().network(np.empty((0, *self.encoder.shape)))
        return EncodedNetwork(inner, images.shape[1:], self.encoder)
