"""Predict the independent images of an external set."""

from pathlib import Path

import keras

from heatcheck import backend
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv
from heatcheck.models.inference import predict, with_logits
from heatcheck.models.storage import read_model
from heatcheck.study.data import Input


def run(*, model: Path, store: Path, overlap: Path, view: Input, threads: int, predictions: Path) -> None:
    backend.configure(threads=threads)
    rows, images, preprocessing = (
        read_csv(overlap).query("split == 'test'"),
        Store(store),
        Preprocessing.of(view),
    )
    if len(ids := rows.id.to_numpy()):
        saved = read_model(model)
        network = keras.Model(saved.input, saved.get_layer("logits").output)
        logits = predict(network, lambda i: preprocessing.normalised(images[ids[i]]), len(ids), "predicting")
        rows = with_logits(rows, logits)
    write_csv(predictions, rows)
