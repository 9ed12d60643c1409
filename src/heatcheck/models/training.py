"""The training loop: early stopping, a falling learning rate, and a checkpoint after every epoch."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
from scipy.special import log_softmax

from heatcheck.errors import InputError
from heatcheck.files import whole
from heatcheck.models.inference import predict
from heatcheck.study.models import Training
from heatcheck.terminal import progress, say

Epoch = dict[str, float]


@dataclass(frozen=True)
class Examples:
    """`inputs(indices, rng)` makes the batch whose classes are `labels[indices]`."""

    inputs: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    labels: np.ndarray


def _best(history: list[Epoch]) -> int:
    return int(np.argmin([epoch["val_loss"] for epoch in history]))


def _learning_rate(history: list[Epoch], settings: Training) -> float:
    """The next epoch's rate. It follows from the history, so a resumed run needs no other state."""
    rate, lowest, waited = settings.learning_rate, np.inf, 0
    for epoch in history:
        lowest, waited = min(lowest, epoch["val_loss"]), 0 if epoch["val_loss"] < lowest else waited + 1
        if settings.plateau and waited == settings.plateau.patience:
            rate, waited = rate * settings.plateau.factor, 0
    return rate


def _finished(history: list[Epoch], settings: Training) -> bool:
    stalled = bool(history and settings.patience) and len(history) - 1 - _best(history) == settings.patience
    return stalled or len(history) >= settings.epochs


def _run_epoch(
    model: keras.Model, train: Examples, validation: Examples, size: int, seed: list[int]
) -> Epoch:
    rng = np.random.default_rng(seed)
    order, totals = rng.permutation(len(train.labels)), np.zeros(2)
    # Equal batches: a last batch of one or two images would upset batch normalisation.
    for batch in progress(
        np.array_split(order, -(-len(order) // size)), f"epoch {seed[1] + 1}", unit="batch"
    ):
        model.reset_metrics()
        logs = model.train_on_batch(train.inputs(batch, rng), train.labels[batch], return_dict=True)
        totals += len(batch) * np.array([logs["loss"], logs["accuracy"]])
    truth = validation.labels
    logits = predict(model, lambda batch: validation.inputs(batch, rng), len(truth), "validating", size)
    return {
        "loss": totals[0] / len(order),
        "accuracy": totals[1] / len(order),
        "val_loss": float(-log_softmax(logits, axis=1)[np.arange(len(truth)), truth].mean()),
        "val_accuracy": float(np.mean(logits.argmax(axis=1) == truth)),
    }


def fit(
    model: keras.Model,
    train: Examples,
    validation: Examples,
    settings: Training,
    *,
    seed: int,
    checkpoint: Path,
) -> list[Epoch]:
    """Train a model of logits, leave it with its weights of lowest validation loss, and return the history.

    If `checkpoint` exists, training goes on from it exactly as if it had not been interrupted.
    """
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(keras.optimizers.Adam(settings.learning_rate), loss, metrics=["accuracy"])
    model.optimizer.build(model.trainable_variables)
    # A layer's variables include dropout's random state, which its weights leave out.
    changing = [variable for layer in model.layers if layer.trainable for variable in layer.variables]
    state = changing + model.optimizer.variables
    history: list[Epoch] = []
    best: list[np.ndarray] = []
    if checkpoint.exists():
        with np.load(checkpoint) as saved:
            history = json.loads(str(saved["history"]))
            best = [saved[f"arr_{len(state) + index}"] for index in range(len(changing))]
            for index, variable in enumerate(state):
                variable.assign(saved[f"arr_{index}"])
        say(f"resuming after epoch {len(history)}")

    while not _finished(history, settings):
        started, rate = time.perf_counter(), _learning_rate(history, settings)
        model.optimizer.learning_rate = rate
        epoch = _run_epoch(model, train, validation, settings.batch_size, [seed, len(history)])
        if not np.isfinite(list(epoch.values())).all():
            raise InputError(f"The loss diverged in epoch {len(history) + 1}: lower the learning rate.")
        history.append({**epoch, "learning_rate": rate, "seconds": time.perf_counter() - started})
        values = [variable.numpy() for variable in state]
        if _best(history) == len(history) - 1:
            best = values[: len(changing)]
        with whole(checkpoint) as scratch:
            np.savez(scratch, *values, *best, history=json.dumps(history))
        report = say if history[-1]["seconds"] > 5 else print
        report(f"epoch {len(history)} of {settings.epochs}, validation accuracy {epoch['val_accuracy']:.1%}")

    for variable, value in zip(changing, best, strict=True):
        variable.assign(value)
    return history
