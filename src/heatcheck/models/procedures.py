"""The two ways to train a network: on pixels, or its head alone on the features of a frozen trunk."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np

from heatcheck.data.balancing import Plan
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store
from heatcheck.models.architectures import attach, build_head, build_trunk
from heatcheck.models.augmentation import augment
from heatcheck.models.inference import predict
from heatcheck.models.schedule import Epoch
from heatcheck.models.texture_layers import standardiser
from heatcheck.models.training import Examples, fit
from heatcheck.radiomics.encoding import Encoder, encoder_for
from heatcheck.study.models import Network, Training


class Trained(NamedTuple):
    """`model` gives float32 logits; `logits(rows)` gives the same for stored images."""

    model: keras.Model
    history: list[Epoch]
    logits: Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class Job:
    """`labels` has a class index for every row of `store`. Only `plan` and `validation` are trained with."""

    network: Network
    training: Training
    store: Store
    labels: np.ndarray
    plan: Plan
    validation: np.ndarray
    seed: int
    checkpoint: Path

    @cached_property
    def encoder(self) -> Encoder | None:
        return encoder_for(self.network.texture, self.network.input.size) if self.network.texture else None

    def pixels(self, plan: Plan, rng: np.random.Generator | None = None) -> np.ndarray:
        """Network inputs, augmented if there is an `rng`."""
        images = plan.images(self.store)
        if rng and self.training.augmentation:
            images = augment(images, self.training.augmentation, rng)
        return (
            self.encoder(images) if self.encoder else Preprocessing.of(self.network.input).normalised(images)
        )

    def head(self) -> list[keras.Layer]:
        return build_head(self.network.head, int(self.labels.max()) + 1, self.seed)

    def fit(self, model: keras.Model, examples: Callable, stored: Callable) -> list[Epoch]:
        """`examples(indices, rng)` gives inputs for the plan, and `stored(rows)` for stored images."""
        train = Examples(examples, self.labels[self.plan.first])
        held_out = Examples(lambda batch, _: stored(self.validation[batch]), self.labels[self.validation])
        trunk = [layer for layer in model.layers if not layer.name.startswith(("head_", "logits"))]
        return fit(
            model, train, held_out, self.training, seed=self.seed, checkpoint=self.checkpoint, trunk=trunk
        )


def on_pixels(job: Job, precision: str) -> Trained:
    """Train in `precision`. The result is float32, which any hardware runs and explains exactly."""

    def build(policy: str) -> keras.Model:
        keras.config.set_dtype_policy(policy)
        keras.utils.set_random_seed(job.seed)
        return attach(build_trunk(job.network), job.head())

    def stored(rows: np.ndarray) -> np.ndarray:
        return job.pixels(Plan.of(rows))

    model = build(precision)
    history = job.fit(model, lambda batch, rng: job.pixels(job.plan.take(batch), rng), stored)
    if precision != "float32":
        mixed, model = model, build("float32")
        model.set_weights(mixed.get_weights())
    return Trained(
        model, history, lambda rows: predict(model, lambda i: stored(rows[i]), len(rows), "predicting")
    )


def on_features(job: Job, features: np.ndarray | None, trunk_seed: int) -> Trained:
    """`features` is the output, for every stored image, of the trunk that `trunk_seed` builds, if known."""
    keras.utils.set_random_seed(trunk_seed)
    trunk = build_trunk(job.network)
    if features is None:
        features = predict(trunk, lambda rows: job.pixels(Plan.of(rows)), len(job.store), "features", 32)
    examples = features[job.plan.first]
    if len(mixed := np.flatnonzero(job.plan.weight)):
        examples[mixed] = predict(
            trunk, lambda i: job.pixels(job.plan.take(mixed[i])), len(mixed), "new images"
        )
    keras.utils.set_random_seed(job.seed)
    stack = [standardiser(examples), *job.head()] if job.encoder else job.head()
    head = keras.Sequential([keras.Input(features.shape[1:]), *stack])
    history = job.fit(head, lambda batch, _: examples[batch], features.__getitem__)
    return Trained(attach(trunk, stack), history, lambda rows: head.predict_on_batch(features[rows]))
