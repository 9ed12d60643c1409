"""The one interface through which explainers and metrics see a model."""

import copy
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import keras
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from heatcheck.errors import InputError
from heatcheck.models.network import Network, network_of

PREDICTED = -1  # A target that stands for whichever class the model predicts.
_PROBE_SIDE = 224


def _checked(activation: str | None) -> str | None:
    if activation not in (None, "softmax", "sigmoid"):
        raise InputError(f"activation must be 'softmax' or 'sigmoid'; got {activation!r}.")
    return activation


class Classifier:
    """Any Keras image classifier, seen as logits. The model is never changed.

    `activation` says how bare logits become probabilities: "softmax" for exclusive classes, "sigmoid" for
    independent findings. A model that ends in either needs none. `rules` are PLI's, fitted to this model.
    """

    def __init__(
        self,
        model: keras.Model,
        *,
        class_names: Sequence[str] | None = None,
        preprocessing: Any = None,
        activation: str | None = None,
        rules: Any = None,
    ) -> None:
        if not isinstance(model, keras.Model):
            raise InputError(
                f"Expected a Keras 3 model or a heatcheck classifier; got {type(model).__name__}."
            )
        if not model.built:
            raise InputError("The model has no weights yet. Load it, train it or call it once first.")
        for side in ("inputs", "outputs"):
            if (count := len(getattr(model, side, None) or [None])) != 1:
                raise InputError(
                    f"The model has {count} {side}; expected one image in and one set of scores out."
                )
        self.model = model
        self.class_names = None if class_names is None else list(class_names)
        self.preprocessing = preprocessing
        self.rules = rules
        self._stated_activation = _checked(activation)
        self._random_seed: int | None = None

    @property
    def input_shape(self) -> tuple[int | None, ...]:
        """(H, W, C) as the model declares it, with None for what it leaves open."""
        inputs = getattr(self.model, "inputs", None)
        return tuple(inputs[0].shape[1:]) if inputs else (None, None, None)

    @cached_property
    def _head(self) -> tuple[str | None, int]:
        """The model's own final activation and its number of output units."""
        built = keras.tree.flatten((self.model.get_build_config() or {}).get("input_shape"))[1:]
        shape = built if self.input_shape[-1] is None and len(built) == 3 else self.input_shape
        usual = (_PROBE_SIDE, _PROBE_SIDE, 3)
        network = network_of(self.model, tuple(a or b for a, b in zip(shape, usual, strict=False)))
        return network.activation, network.units

    @property
    def activation(self) -> str | None:
        """Either "softmax", "sigmoid", or None for bare logits of an unstated kind."""
        own, units = self._head
        if own and self._stated_activation not in (None, own):
            raise InputError(
                f"activation={self._stated_activation!r} was given, but the model ends in {own}."
            )
        return "sigmoid" if units == 1 else own or self._stated_activation

    @property
    def multi_label(self) -> bool:
        return self.activation == "sigmoid" and self._head[1] > 1

    def randomised(self, seed: int) -> "Classifier":
        """This classifier as it would be with untrained kernels, for sanity checks."""
        twin = copy.copy(self)
        twin._random_seed = seed
        return twin

    def check_images(self, images: ArrayLike) -> np.ndarray:
        """`images` as an (N, H, W, C) array that fits the model. Values are never rescaled."""
        images = np.asarray(images)
        if images.ndim != 4 or images.dtype.kind not in "buif":
            raise InputError(
                f"images must be numbers of shape (N, H, W, C); got {images.dtype} of shape {images.shape}."
            )
        expected = self.input_shape
        if len(expected) != 3 or any(
            a not in (None, b) for a, b in zip(expected, images.shape[1:], strict=True)
        ):
            raise InputError(f"The model takes images of shape {expected}; got {images.shape[1:]}.")
        for index, image in enumerate(images):
            if not np.isfinite(image).all():
                raise InputError(f"Image {index} has NaN or infinite pixels.")
        return images

    def network(self, images: np.ndarray) -> Network:
        """The model's steps at the size of `images`, with its current weights."""
        network = network_of(self.model, images.shape[1:])
        self._head = network.activation, network.units
        if self.class_names is not None and len(self.class_names) != network.classes:
            raise InputError(
                f"Got {len(self.class_names)} class names for a model of {network.classes} classes."
            )
        return network if self._random_seed is None else network.randomised(self._random_seed)

    def check_targets(self, target: ArrayLike | None, count: int) -> np.ndarray:
        """One class index for each of `count` images; `PREDICTED` where `target` is None."""
        if target is None:
            if self.multi_label:
                raise InputError(
                    "A multi-label model has no one predicted class: give target=, a finding's index."
                )
            return np.full(count, PREDICTED, np.int32)
        targets, classes = np.asarray(target), max(self._head[1], 2)
        if (targets.dtype.kind not in "iu" and targets.size) or targets.shape not in ((), (count,)):
            raise InputError(
                f"target must be a class index, or one for each of the {count} images; got {target!r}."
            )
        if (wrong := targets[(targets < 0) | (targets >= classes)]).size:
            raise InputError(f"target {wrong[0]} is out of range: the model has classes 0 to {classes - 1}.")
        return np.broadcast_to(targets, count).astype(np.int32)

    def logits(self, images: ArrayLike, batch_size: int | None = None) -> np.ndarray:
        """Float32 (N, classes). One output unit gives two columns: its negated logit, then its logit."""
        images = self.check_images(images)
        return self.network(images).logits(images, batch_size)

    def to_probabilities(self, logits: np.ndarray) -> np.ndarray:
        if self.activation is None:
            raise InputError(
                "The model ends in bare logits, so its probabilities are unknown. Give activation='softmax' "
                "for exclusive classes or activation='sigmoid' for independent findings."
            )
        return softmax(logits, axis=-1) if self.activation == "softmax" else expit(logits)

    def probabilities(self, images: ArrayLike, batch_size: int | None = None) -> np.ndarray:
        """Float32 (N, classes). Each finding of a multi-label model has its own probability."""
        return self.to_probabilities(self.logits(images, batch_size))


def as_classifier(model: keras.Model | Classifier, activation: str | None = None) -> Classifier:
    """`model` itself if it is a classifier already, with `activation` stated if one is given."""
    if not isinstance(model, Classifier):
        return Classifier(model, activation=activation)
    if activation is None:
        return model
    twin = copy.copy(model)
    twin._stated_activation = _checked(activation)
    return twin
