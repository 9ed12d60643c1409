"""The training loop, which resumes from a checkpoint exactly as if it had not been interrupted."""

import hashlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
from scipy.special import log_softmax

from heatcheck.errors import InputError
from heatcheck.files import is_sound_zip, whole
from heatcheck.fingerprint import code_fingerprint
from heatcheck.models import schedule
from heatcheck.models.inference import predict
from heatcheck.models.optimizers import build_optimizer
from heatcheck.models.schedule import Epoch
from heatcheck.parallel import each
from heatcheck.study.models import Training
from heatcheck.terminal import say


@dataclass(frozen=True)
class Examples:
    """`inputs(indices, rng)` makes the batch whose classes are `labels[indices]`, by image or by pixel."""

    inputs: Callable[[np.ndarray, np.random.Generator], np.ndarray]
    labels: np.ndarray


def _batches(
    count: int, settings: Training, seed: int, epoch: int, rng: np.random.Generator
) -> list[np.ndarray]:
    if not settings.steps:
        # Equal batches: a last batch of one or two images would upset batch normalisation.
        return np.array_split(rng.permutation(count), -(-count // settings.batch_size))
    # An epoch of so many steps goes on through the shuffled examples from where the last one stopped.
    places = np.arange(settings.steps * settings.batch_size) + epoch * settings.steps * settings.batch_size
    passes = np.unique(places // count)
    order = np.concatenate([np.random.default_rng([seed, one, 1]).permutation(count) for one in passes])
    return np.split(order[places - passes[0] * count], settings.steps)


def _validate(logits: np.ndarray, truth: np.ndarray) -> Epoch:
    classes = logits.shape[-1]
    logits, truth = logits.reshape(-1, classes), truth.ravel().astype(int)
    counts = np.bincount(truth * classes + logits.argmax(axis=1), minlength=classes**2).reshape(classes, -1)
    return {
        "val_loss": float(-log_softmax(logits, axis=1)[np.arange(len(truth)), truth].mean()),
        "val_accuracy": float(np.trace(counts) / len(truth)),
        "val_f1": float(
            np.mean(2 * np.diag(counts) / np.maximum(counts.sum(axis=0) + counts.sum(axis=1), 1))
        ),
    }


def _run_epoch(
    model: keras.Model, train: Examples, validation: Examples, settings: Training, seed: list[int]
) -> Epoch:
    rng, totals = np.random.default_rng(seed), np.zeros(3)
    batches = _batches(len(train.labels), settings, seed[0], seed[1], rng)
    # One thread prepares the next batches meanwhile. It draws from `rng` in order, so the result is the same.
    inputs = each(lambda batch: train.inputs(batch, rng), batches, 1, f"epoch {seed[1] + 1}", "batch")
    for pixels, batch in zip(inputs, batches, strict=True):
        model.reset_metrics()
        logs = model.train_on_batch(pixels, train.labels[batch], return_dict=True)
        totals += len(batch) * np.array([logs["loss"], logs["accuracy"], 1])
    truth, size = validation.labels, settings.batch_size
    logits = predict(model, lambda batch: validation.inputs(batch, rng), len(truth), "validating", size)
    return {"loss": totals[0] / totals[2], "accuracy": totals[1] / totals[2], **_validate(logits, truth)}


def checkpoint_file(folder: Path, step: str, settings: object, files: Sequence[Path]) -> Path:
    """Only the very same job may resume: a checkpoint of other settings, images or code has another name."""
    digest = hashlib.sha256(repr((settings, keras.backend.backend(), code_fingerprint(step))).encode())
    for file in files:
        digest.update(file.read_bytes())
    return folder / f"{digest.hexdigest()[:16]}.npz"


def _compile(model: keras.Model, settings: Training, trunk: Sequence[keras.Layer], epoch: int) -> None:
    """A fresh optimiser for the stage that `epoch`, counted from 0, belongs to."""
    for layer in trunk:
        layer.trainable = epoch >= schedule.frozen_epochs(settings)
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(build_optimizer(model, settings), loss, metrics=["accuracy"])
    model.optimizer.build(model.trainable_variables)


def fit(
    model: keras.Model,
    train: Examples,
    validation: Examples,
    settings: Training,
    *,
    seed: int,
    checkpoint: Path,
    trunk: Sequence[keras.Layer] = (),
) -> list[Epoch]:
    """Train a model of logits, leave it with the weights of the epoch that is kept, and return the history.

    `trunk` holds the layers that wait while the head trains first.
    """
    trunk = [layer for layer in trunk if layer.trainable]
    # A layer's variables include dropout's random state, which its weights leave out.
    changing = [variable for layer in model.layers if layer.trainable for variable in layer.variables]
    history: list[Epoch] = []
    kept: list[np.ndarray] = []
    if is_sound_zip(checkpoint):
        with np.load(checkpoint) as saved:
            history = json.loads(str(saved["history"]))
            _compile(model, settings, trunk, len(history) - 1)
            kept = [saved[f"arr_{index}"] for index in range(len(changing))]
            for index, variable in enumerate(changing + model.optimizer.variables, len(kept)):
                variable.assign(saved[f"arr_{index}"])
        say(f"resuming after epoch {len(history)}")
    elif checkpoint.exists():
        say("the checkpoint is damaged, so training starts again")

    next_checkpoint = 0.0
    while not schedule.finished(history, settings):
        started, rate = time.perf_counter(), schedule.learning_rate(history, settings)
        if not history or (trunk and len(history) == schedule.frozen_epochs(settings)):
            _compile(model, settings, trunk, len(history))
        model.optimizer.learning_rate = rate
        epoch = _run_epoch(model, train, validation, settings, [seed, len(history)])
        if not np.isfinite(list(epoch.values())).all():
            raise InputError(f"The loss diverged in epoch {len(history) + 1}: lower the learning rate.")
        history.append({**epoch, "learning_rate": rate, "seconds": time.perf_counter() - started})
        if schedule.kept(history, settings) == len(history) - 1:
            kept = [variable.numpy() for variable in changing]
        if (now := time.perf_counter()) >= next_checkpoint and not schedule.finished(history, settings):
            with whole(checkpoint) as scratch:
                state = (variable.numpy() for variable in changing + model.optimizer.variables)
                np.savez(scratch, *kept, *state, history=json.dumps(history))
            # A large model with short epochs would spend its time on checkpoints: hold them to a twentieth.
            spent = time.perf_counter() - now
            next_checkpoint = now + 20 * spent * (spent > 0.25)
        report = say if history[-1]["seconds"] > 5 else print
        report(f"epoch {len(history)} of {settings.epochs}, validation accuracy {epoch['val_accuracy']:.1%}")

    for variable, value in zip(changing, kept, strict=True):
        variable.assign(value)
    return [
        epoch | {"kept": index == schedule.kept(history, settings)} for index, epoch in enumerate(history)
    ]
