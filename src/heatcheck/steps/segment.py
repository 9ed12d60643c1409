"""Find the lungs in every image of a set, and score them against the masks that it has."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from scipy.special import softmax

from heatcheck import backend
from heatcheck.data.preprocessing import Preprocessing, resize
from heatcheck.data.regions import annotation
from heatcheck.data.sobel import sobel_lungs
from heatcheck.data.store import write_store
from heatcheck.files import read_csv, write_csv
from heatcheck.models.network import batches
from heatcheck.models.storage import read_model
from heatcheck.terminal import progress


def _finder(model: Path | None) -> Callable[[np.ndarray], np.ndarray]:
    """From images (N, S, S, 1) to the chance that each pixel is lung, (N, S, S)."""
    if model is None:
        return lambda images: np.array([sobel_lungs(image[..., 0]) for image in images], np.float32)
    network = read_model(model)
    return lambda images: softmax(network.predict_on_batch(images), axis=-1)[..., 1]


def _dice(chances: np.ndarray, truth: np.ndarray | None) -> float:
    """At the size of the true mask."""
    if truth is None or not truth.any():
        return np.nan
    found = resize(chances, *truth.shape) > 0.5
    return 2 * (found & truth).sum() / (found.sum() + truth.sum())


def run(
    *, manifest: Path, model: Path | None = None, size: int, threads: int, lungs: Path, dice: Path
) -> None:
    backend.configure(threads=threads)
    rows, steps, find, scores = read_csv(manifest), Preprocessing(size, size, 1), _finder(model), []

    def found() -> Iterator[np.ndarray]:
        for part in progress(list(batches(len(rows), 32)), "segmenting", unit="batch"):
            chances = find(np.stack([steps(path) for path in rows.image[part]]))
            for row, one in zip(rows[part].itertuples(), chances, strict=True):
                scores.append(_dice(one, annotation(row, "lung")))
                yield one[..., None]

    write_store(lungs, found(), len(rows))
    write_csv(dice, rows[["id", "label"]].assign(dice=scores))
