"""Explained images with their stored maps. They are taken in the order explained, never by their looks."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from heatcheck.data.predictions import stored_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_masks
from heatcheck.data.store import Store
from heatcheck.report.results import Results
from heatcheck.study.heatmaps import MAPS_KEPT
from heatcheck.study.outputs import Tested


class Example(NamedTuple):
    """`maps` is by class. `infection` is PLI's own map, where the method is PLI."""

    id: int
    image: np.ndarray
    maps: dict[int, np.ndarray]
    target: int
    lesion: np.ndarray | None
    label: str
    chances: np.ndarray
    infection: np.ndarray | None

    @property
    def heatmap(self) -> np.ndarray:
        return self.maps[self.target]


def examples(results: Results, model: str, method: str, where: Tested, count: int) -> list[Example]:
    run = results.explained(model, method, where)[0]
    data, view = results.data(run), results.view(run)
    manifest, store = (
        results.read(results.folder.manifest(data)),
        Store(results.folder.store(data, view.name)),
    )
    predictions, found = results.predictions(run, where.split).set_index("id"), []
    kept = results.heatmap_rows(run, where.split).query("method == @method").head(MAPS_KEPT)
    for one in kept[kept.id.map(results.privacy(data).may_show).astype(bool)].head(count).itertuples():
        row, prefix = manifest.iloc[one.id], f"{method}/{one.id}/"
        with np.load(results.folder.maps(run, one.batch)) as stored:
            maps = {int(key.removeprefix(prefix)): stored[key] for key in stored if key.startswith(prefix)}
            infection = stored.get(f"infection/{one.id}")
        masks, chances = (
            region_masks(row, Preprocessing.of(view)),
            softmax(stored_logits(predictions.loc[[one.id]])[0]),
        )
        lesion = masks.get("lesion", masks.get("box"))
        found.append(Example(one.id, store[one.id], maps, one.target, lesion, row.label, chances, infection))
    return found
