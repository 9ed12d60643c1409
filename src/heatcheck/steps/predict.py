"""Predict the independent images of an external set, or a network's own test images as another input."""

from pathlib import Path

import numpy as np

from heatcheck import backend
from heatcheck.data.predictions import with_logits
from heatcheck.data.splits import in_fold
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv
from heatcheck.loading import load
from heatcheck.models.network import batches
from heatcheck.terminal import progress


def run(*, model: Path, store: Path, split: Path, fold: int, threads: int, predictions: Path) -> None:
    backend.configure(threads=threads)
    rows, images = in_fold(read_csv(split), fold).query("split in ('test', 'reserved')"), Store(store)
    if len(ids := rows.id.to_numpy()):
        saved = load(model)
        parts = progress(list(batches(len(ids), 64)), "predicting", unit="batch")
        logits = [saved.logits(saved.preprocessing.normalised(images[ids[part]])) for part in parts]
        rows = with_logits(rows, np.concatenate(logits))
    write_csv(predictions, rows)
