"""Predict a network's test images again, with the organ and then the lesion blacked out."""

from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.predictions import with_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_mask
from heatcheck.data.splits import interleaved
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv
from heatcheck.models.inference import predict
from heatcheck.models.loading import load

MOST_IMAGES = 300


def blanked_logits(
    network: keras.Model,
    steps: Preprocessing,
    images: Callable[[np.ndarray], np.ndarray],
    rows: pd.DataFrame,
    seed: int,
) -> pd.DataFrame:
    """`id`, `region` and logits, for up to `MOST_IMAGES` manifest rows that have each region.

    A lesion is its mask or polygon together with its boxes.
    """
    parts = [pd.DataFrame(columns=["id", "region"])]
    for region, sources in {"lung": ["lung"], "lesion": ["lesion", "box"]}.items():
        masks = {}
        for row in rows.iloc[interleaved(rows.label, seed)].itertuples():
            if (mask := np.any([region_mask(row, source, steps) for source in sources], axis=0)).any():
                masks[row.id] = mask
            if len(masks) == MOST_IMAGES:
                break
        if masks:
            ids, kept = np.array(list(masks)), ~np.stack(list(masks.values()))[..., None]

            def inputs(batch: np.ndarray, ids: np.ndarray = ids, kept: np.ndarray = kept) -> np.ndarray:
                return steps.normalised(images(ids[batch]) * kept[batch])

            logits = predict(network, inputs, len(ids), f"blanking the {region}")
            parts.append(with_logits(pd.DataFrame({"id": ids, "region": region}), logits))
    return pd.concat(parts[1:] or parts)


def run(
    *, model: Path, store: Path, manifest: Path, predictions: Path, seed: int, threads: int, blanked: Path
) -> None:
    backend.configure(threads=threads)
    saved, rows = load(model), read_csv(manifest).iloc[read_csv(predictions).query("split == 'test'").id]
    network = keras.Model(saved.model.input, saved.model.get_layer("logits").output)
    write_csv(blanked, blanked_logits(network, saved.preprocessing, Store(store).__getitem__, rows, seed))
