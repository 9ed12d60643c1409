"""Train one network, save it, and predict the validation and test images."""

import json
import shutil
from pathlib import Path

import keras
import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.balancing import Plan, balance
from heatcheck.data.predictions import with_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.splits import held_out, in_fold, interleaved
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv, write_json
from heatcheck.models import procedures, storage
from heatcheck.models.architectures import attach
from heatcheck.models.inference import latency
from heatcheck.models.training import checkpoint_file
from heatcheck.study.base import Settings, changed
from heatcheck.study.models import Balancing, Network, Precision, Training

_BASELINES = 4  # A model of texture keeps the matrices of this many training images.


class Recipe(Settings):
    """Everything but the images that decides the trained weights."""

    network: Network
    training: Training
    classes: list[str]
    balancing: Balancing
    seed: int
    repeat: int
    fold: int
    precision: Precision


def run(
    *,
    store: Path,
    split: Path,
    features: Path | None = None,
    search: Path | None = None,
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
    rows, images, seed = in_fold(read_csv(split), recipe.fold), Store(store), recipe.seed + recipe.repeat - 1
    labels = rows.label.map(recipe.classes.index).to_numpy()
    train, validation = np.flatnonzero(rows.split == "train"), np.flatnonzero(rows.split == "validation")
    plan = balance(recipe.balancing, train, labels[train], images, seed)

    if search and recipe.network.texture:
        best = read_csv(search).query("fold == @recipe.fold and chosen").settings.item()
        recipe = changed(recipe, {"network": {"texture": json.loads(best)}}, "texture_search")
    checkpoint = checkpoint_file(checkpoints, "train", (recipe, threads, precision, images.digest()), [split])
    job = procedures.Job(recipe.network, recipe.training, images, labels, plan, validation, seed, checkpoint)
    if features:
        with np.load(features) as stored:
            trained = procedures.on_features(job, stored["values"], recipe.seed)
            precision, trunk_seconds = "float32", float(stored["seconds"])
    elif recipe.network.trunk.architecture == "none":
        trained, precision, trunk_seconds = procedures.on_features(job, None, recipe.seed), "float32", 0.0
    else:
        trained, trunk_seconds = procedures.on_pixels(job, precision), 0.0

    write_csv(predictions, with_logits(held_out(rows), trained.logits(held_out(rows).id.to_numpy())))
    classifier = attach(trained.model, [keras.layers.Softmax(name="probabilities")])
    baselines = images[train[interleaved(rows.label.iloc[train], seed)[:_BASELINES]]]
    storage.save(
        classifier,
        model,
        recipe.classes,
        Preprocessing.of(recipe.network.input),
        encoder=job.encoder,
        baselines=baselines,
    )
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
    shutil.rmtree(checkpoints, ignore_errors=True)
