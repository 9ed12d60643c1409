"""The most similar among many unit vectors, by reading one cell of them and not the set.

A large set is divided into regions first, and each region into cells. A vector joins several cells, so that
a query close to it still meets it from across a border.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

_CELL = 128
_MOST_IN_ONE_REGION = 256 * _CELL
_REGIONS_EACH, _CELLS_EACH, _CELLS_EACH_IN_ONE_REGION = 3, 2, 4
_BATCH = 1024


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-6)


def pieces(items: np.ndarray, size: int = _BATCH) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def _closest(vectors: np.ndarray, centres: np.ndarray, count: int) -> np.ndarray:
    scores = (some @ centres.T for some in pieces(vectors))
    if count == 1:
        return np.concatenate([some.argmax(axis=1) for some in scores])[:, None]
    return np.concatenate([np.argpartition(some, -count)[:, -count:].copy() for some in scores])


def _centres(vectors: np.ndarray, count: int) -> np.ndarray:
    """A few rounds of spherical k-means."""
    total = len(vectors)
    centres = vectors[np.random.default_rng(0).choice(total, count, replace=False)]
    for _ in range(4):
        places = _closest(vectors, centres, 1)[:, 0], np.arange(total)
        centres = unit(coo_array((np.ones(total, np.float32), places), (count, total)) @ vectors)
    return centres


def _dealt(vectors: np.ndarray, centres: np.ndarray, each: int = 1) -> list[np.ndarray]:
    """For every centre, the positions of the vectors that have it among their `each` closest."""
    if len(centres) == 1 or not len(vectors):
        return [np.arange(len(vectors))] * len(centres)
    chosen = _closest(vectors, centres, min(each, len(centres)))
    ends = np.bincount(chosen.ravel(), minlength=len(centres)).cumsum()
    return np.split(np.argsort(chosen.ravel(), kind="stable") // chosen.shape[1], ends[:-1])


class _Region(NamedTuple):
    centres: np.ndarray
    cells: list[np.ndarray]


class Nearest:
    def __init__(self, vectors: np.ndarray) -> None:
        count = 1 if len(vectors) <= _MOST_IN_ONE_REGION else round(np.sqrt(len(vectors) / _CELL))
        self._vectors, self._centres = vectors, _centres(vectors, count)
        self._regions = []
        for rows in _dealt(vectors, self._centres, _REGIONS_EACH):
            rows = rows if len(rows) else np.zeros(1, int)  # a query may still land in an empty region
            centres = _centres(vectors[rows], -(-len(rows) // _CELL))
            cells = _dealt(vectors[rows], centres, _CELLS_EACH_IN_ONE_REGION if count == 1 else _CELLS_EACH)
            self._regions.append(_Region(centres, [rows[cell] for cell in cells]))

    def __call__(
        self, queries: np.ndarray, own: np.ndarray, families: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each query's best similarity outside its `own` among the vectors' `families`, and that vector."""
        best, partner = np.full(len(queries), -np.inf), np.zeros(len(queries), int)
        for region, here in zip(self._regions, _dealt(queries, self._centres), strict=True):
            for asking, members in zip(_dealt(queries[here], region.centres), region.cells, strict=True):
                for rows in pieces(here[asking]) if len(members) else []:
                    scores = queries[rows] @ self._vectors[members].T
                    scores[own[rows, None] == families[members]] = -np.inf
                    chosen = scores.argmax(axis=1)
                    best[rows], partner[rows] = scores[np.arange(len(rows)), chosen], members[chosen]
        return best, partner
