"""Crop, resize and mask an image set once for each kind of network input, and measure what resizing loses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from heatcheck.data import fidelity
from heatcheck.data.images import read_image
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import found_lungs, steps_for
from heatcheck.data.store import Store, write_store
from heatcheck.errors import InputError
from heatcheck.files import read_csv, write_csv
from heatcheck.parallel import each
from heatcheck.study.data import Input


def run(
    *, manifest: Path, lungs: Path | None = None, view: Input, workers: int, store: Path, ssim: Path
) -> None:
    rows, preprocessing, scores = read_csv(manifest), Preprocessing.of(view), []
    if view.crop:
        columns = ["lung_mask"] if view.crop.region == "lung" else ["lesion_mask", "polygon", "boxes"]
        if len(bare := rows.image[(rows[columns] == "").all(axis=1)]):
            raise InputError(
                f"Cropping needs a {view.crop.region} annotation for each image, and {len(bare)} of "
                f"{len(rows)} have none, such as {bare.iloc[0]}. Leave those out, or remove 'crop'."
            )

    def prepare(row: Any) -> tuple[np.ndarray, float]:
        original = read_image(row.image, color=view.color)
        found = found_lungs(Store(lungs)[row.id], view.size, view.grow) if lungs else None
        steps = steps_for(row, preprocessing, found)
        fitted, seen = steps.fitted(original, blank=False), original[steps.window(*original.shape[:2])]
        return steps.blanked(fitted), fidelity.ssim(seen, fitted, view.interpolation)

    def images() -> Iterator[np.ndarray]:
        for fitted, score in each(prepare, list(rows.itertuples()), workers, "resizing"):
            scores.append(score)
            yield fitted

    write_store(store, images(), len(rows))
    write_csv(ssim, rows[["id", "label"]].assign(ssim=scores))
