"""Resize an image set once for each kind of network input, and measure what that loses."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from heatcheck.data import fidelity
from heatcheck.data.images import read_image
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import write_store
from heatcheck.files import read_csv, write_csv
from heatcheck.parallel import each
from heatcheck.study.data import Input


def run(*, manifest: Path, view: Input, workers: int, store: Path, ssim: Path) -> None:
    rows, preprocessing, scores = read_csv(manifest), Preprocessing.of(view), []

    def prepare(path: str) -> tuple[np.ndarray, float]:
        original = read_image(path, color=view.color)
        fitted = preprocessing.fitted(original)
        return fitted, fidelity.ssim(original, fitted, view.interpolation)

    def images() -> Iterator[np.ndarray]:
        for fitted, score in each(prepare, list(rows.image), workers, "resizing"):
            scores.append(score)
            yield fitted

    write_store(store, images(), len(rows))
    write_csv(ssim, rows[["id", "label"]].assign(ssim=scores))
