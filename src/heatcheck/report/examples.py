"""Explained images with their stored maps. They are taken in the order explained, never by their looks."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from heatcheck.data.predictions import stored_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_masks
from heatcheck.data.store import Store
from heatcheck.report.results import Results
from heatcheck.study.outputs import Tested


class Example(NamedTuple):
    """`maps` is by class. `infection` is PLI's own map, where the method is PLI."""

    id: int
    image: np.ndarray
    maps: dict[int, np.ndarray]
    target: int
    masks: dict[str, np.ndarray]
    label: str
    chances: np.ndarray
    infection: np.ndarray | None

    @property
    def heatmap(self) -> np.ndarray:
        return self.maps[self.target]


def _examples(results: Results, model: str, method: str, where: Tested) -> Iterator[Example]:
    run = results.explained(model, method, where)[0]
    data, view = results.data(run), results.view(run)
    manifest = results.read(results.folder.manifest(data))
    store = Store(results.folder.store(data, view.name))
    predictions = results.predictions(run, where.split).set_index("id")
    rows = results.heatmap_rows(run, where.split).query("method == @method")
    for batch, some in rows.groupby("batch", sort=False):
        with np.load(results.folder.maps(run, batch)) as stored:
            for one in some.itertuples():
                row, prefix = manifest.iloc[one.id], f"{method}/{one.id}/"
                if f"{prefix}{one.target}" in stored and results.privacy(data).may_show(one.id):
                    yield Example(
                        one.id,
                        store[one.id],
                        {
                            int(key.removeprefix(prefix)): stored[key]
                            for key in stored
                            if key.startswith(prefix)
                        },
                        one.target,
                        region_masks(row, Preprocessing.of(view)),
                        row.label,
                        softmax(stored_logits(predictions.loc[[one.id]])[0]),
                        stored.get(f"infection/{one.id}"),
                    )


def examples(
    results: Results, model: str, method: str, where: Tested, count: int | None = None
) -> list[Example]:
    return list(islice(_examples(results, model, method, where), count))
