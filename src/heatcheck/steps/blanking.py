"""Predict a network's test images again, with the organ and then the lesion blacked out."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck import backend
from heatcheck.data.predictions import with_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_mask
from heatcheck.data.splits import interleaved
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv
from heatcheck.loading import load
from heatcheck.models.network import batches

MOST_IMAGES = 300


def blanked_logits(
    logits_of: Callable[[np.ndarray], np.ndarray],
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
            logits = [
                logits_of(steps.normalised(images(ids[part]) * kept[part])) for part in batches(len(ids), 64)
            ]
            parts.append(with_logits(pd.DataFrame({"id": ids, "region": region}), np.concatenate(logits)))
    return pd.concat(parts[1:] or parts)


def run(
    *, model: Path, store: Path, manifest: Path, predictions: Path, seed: int, threads: int, blanked: Path
) -> None:
    backend.configure(threads=threads)
    saved, rows = load(model), read_csv(manifest).iloc[read_csv(predictions).query("split == 'test'").id]
    write_csv(
        blanked, blanked_logits(saved.logits, saved.preprocessing, Store(store).__getitem__, rows, seed)
    )
