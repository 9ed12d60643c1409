"""Train one network, save it, and predict the validation and test images."""

import hashlib
import shutil
from pathlib import Path

import keras
import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.balancing import Plan, balance
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store
from heatcheck.files import read_csv, read_json, write_csv, write_json
from heatcheck.fingerprint import code_fingerprint
from heatcheck.models import procedures, storage
from heatcheck.models.architectures import attach
from heatcheck.models.inference import latency, with_logits
from heatcheck.study.base import Settings
from heatcheck.study.models import Balancing, Network, Precision, Training


class Recipe(Settings):
    """Everything but the images that decides the trained weights."""

    network: Network
    training: Training
    classes: list[str]
    balancing: Balancing
    seed: int
    repeat: int
    precision: Precision


def run(
    *,
    store: Path,
    split: Path,
    provenance: Path,
    features: Path | None = None,
    recipe: Recipe,
    threads: int,
    checkpoints: Path,
    model: Path,
    predictions: Path,
    history: Path,
    summary: Path,
    timings: Path,
) -> None:
    backend.configure(threads=threads)
    precision = backend.fastest_precision() if recipe.precision == "auto" else recipe.precision
    rows, images, seed = read_csv(split), Store(store), recipe.seed + recipe.repeat - 1
    labels = rows.label.map(recipe.classes.index).to_numpy()
    train, validation = np.flatnonzero(rows.split == "train"), np.flatnonzero(rows.split == "validation")
    plan = balance(recipe.balancing, train, labels[train], images, seed)

    # Only the very same job may resume: a checkpoint of other settings, images or code has another name.
    identity = (recipe, threads, precision, keras.backend.backend(), code_fingerprint("train"))
    content = read_json(provenance)["pixels_sha256"].encode() + split.read_bytes()
    checkpoint = checkpoints / f"{hashlib.sha256(repr(identity).encode() + content).hexdigest()[:16]}.npz"
    job = procedures.Job(recipe.network, recipe.training, images, labels, plan, validation, seed, checkpoint)
    if features:
        with np.load(features) as stored:
            trained = procedures.on_features(job, stored["values"], recipe.seed)
            precision, trunk_seconds = "float32", float(stored["seconds"])
    else:
        trained, trunk_seconds = procedures.on_pixels(job, precision), 0.0

    held_out = rows[rows.split != "train"]
    write_csv(predictions, with_logits(held_out, trained.logits(held_out.id.to_numpy())))
    classifier = attach(trained.model, [keras.layers.Softmax(name="probabilities")])
    storage.save(classifier, model, recipe.classes, Preprocessing.of(recipe.network.input))
    epochs = pd.DataFrame(trained.history, index=range(1, len(trained.history) + 1)).rename_axis("epoch")
    write_csv(history, epochs.drop(columns="seconds").reset_index())
    facts = {
        "parameters": classifier.count_params(),
        "trained_parameters": sum(int(np.prod(weight.shape)) for weight in classifier.trainable_weights),
        "examples": len(plan.first),
        "device": backend.device_name(),
        "backend": keras.backend.backend(),
        "precision": precision,
    }
    write_json(summary, facts)
    one_image = latency(trained.model, job.pixels(Plan.of(np.resize(validation, 4))))
    write_json(
        timings, {"training": epochs.seconds.sum(), "frozen_trunk": trunk_seconds, "latency": one_image}
    )
    shutil.rmtree(checkpoints)
