"""Finding copies of an image, also resized, re-encoded, mirrored, lightly cropped or changed in contrast.

Coarse spectra of many windows of each image propose a few partners, and aligning each pair decides.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from heatcheck.data.alignment import likeness

SIDE = 64
NEAR = 0.96
_SPANS = [(start, 1 - start - end) for start, end in product((0, 0.045, 0.09), repeat=2)]
_ACROSS = [*_SPANS, *((start + length, -length) for start, length in _SPANS)]
_WINDOWS = np.array([(*down, *across) for down, across in product(_SPANS, _ACROSS)], np.float32)
_WAVES = 10
_PARTNERS = 3
_CELL, _CELLS_EACH = 128, 4
_BATCH = 1024


class Copies(NamedTuple):
    """(K, 2) indices, and for each pair the window of the first image that the second shows."""

    pairs: np.ndarray
    windows: np.ndarray


def fingerprint(image: np.ndarray) -> np.ndarray:
    """A grey image's (SIDE, SIDE) thumbnail, in half precision."""
    return np.asarray(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float16)


def shrunk(prints: np.ndarray, side: int) -> np.ndarray:
    """(N, side, side) float32 means of fingerprints, or of anything on their grid. `side` divides `SIDE`."""
    cells = prints.astype(np.float32).reshape(len(prints), side, SIDE // side, side, SIDE // side)
    return cells.mean(axis=(2, 4))


def components(pairs: np.ndarray, count: int) -> np.ndarray:
    """Number the sets that `pairs` connect among `count` items."""
    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)), directed=False)[1]


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors))[..., None], 1e-6)


def _waves(spans: list[tuple[float, float]]) -> np.ndarray:
    """Tapered cosines over each span of an axis; all but the first are blind to a constant."""
    start, length = np.array(spans).T[..., None, None]
    places = np.clip(((np.arange(SIDE) + 0.5) / SIDE - start) / length, 0, 1)
    taper = np.sin(np.pi * places)
    waves = taper * np.cos(np.pi * places * np.arange(_WAVES)[:, None])
    waves[:, 1:] -= taper * waves[:, 1:].sum(axis=2, keepdims=True) / taper.sum(axis=2, keepdims=True)
    return waves.reshape(-1, SIDE).astype(np.float32)


def _spectra(prints: np.ndarray, down: list, across: list) -> np.ndarray:
    """(N, windows, waves squared), whatever an image's brightness and contrast."""
    spectra = _waves(down) @ prints.astype(np.float32) @ _waves(across).T
    spectra = spectra.reshape(len(prints), len(down), _WAVES, len(across), _WAVES).swapaxes(2, 3)
    frequency = np.hypot(*np.indices((_WAVES, _WAVES), np.float32))
    return _unit((spectra * frequency).reshape(len(prints), -1, _WAVES**2))


def _batches(items: np.ndarray, size: int = _BATCH) -> list[np.ndarray]:
    return [items[start : start + size] for start in range(0, len(items), size)]


class _Index:
    """Whole images' spectra in cells of similar ones, so that a search reads one cell and not the set."""

    def __init__(self, prints: np.ndarray) -> None:
        spectra = np.concatenate([_spectra(some, _SPANS[:1], _SPANS[:1])[:, 0] for some in _batches(prints)])
        # What the whole set shares tells none apart. A small set may be all copies, so it keeps some.
        self._mean = spectra.mean(axis=0) * len(spectra) / (len(spectra) + 20)
        self._scale = 1 / np.sqrt(spectra.var(axis=0) + 1e-3)
        self._spectra = self._distinctive(spectra)
        count = -(-len(prints) // _CELL)
        self._centres = self._spectra[np.random.default_rng(0).choice(len(prints), count, replace=False)]
        for _ in range(4):
            nearest = self._nearest(self._spectra, 1)[:, 0]
            sums = coo_array(
                (np.ones(len(prints), np.float32), (nearest, range(len(prints)))), (count, len(prints))
            )
            self._centres = _unit(sums @ self._spectra)
        cells = self._nearest(self._spectra, min(_CELLS_EACH, count))
        self._members = [rows // cells.shape[1] for rows in _rows_by(cells.ravel(), count)]

    def _distinctive(self, spectra: np.ndarray) -> np.ndarray:
        return _unit((spectra - self._mean) * self._scale)

    def _nearest(self, spectra: np.ndarray, count: int) -> np.ndarray:
        scores = (some @ self._centres.T for some in _batches(spectra))
        if count == 1:
            return np.concatenate([some.argmax(axis=1) for some in scores])[:, None]
        return np.concatenate([np.argpartition(some, -count)[:, -count:].copy() for some in scores])

    def partners(self, prints: np.ndarray, own: np.ndarray, families: np.ndarray) -> np.ndarray:
        """Rows of (position in `prints`, partner, window): each image's best outside its `own` family."""
        queries = self._distinctive(_spectra(prints, _SPANS, _ACROSS)).reshape(-1, _WAVES**2)
        image = np.arange(len(queries)) // len(_WINDOWS)
        best, partner = np.full(len(queries), -np.inf), np.zeros(len(queries), int)
        cells = _rows_by(self._nearest(queries, 1)[:, 0], len(self._members))
        for asking, members in zip(cells, self._members, strict=True):
            for rows in _batches(asking) if len(members) else []:
                scores = queries[rows] @ self._spectra[members].T
                scores[own[image[rows], None] == families[members]] = -np.inf
                chosen = scores.argmax(axis=1)
                best[rows], partner[rows] = scores[np.arange(len(rows)), chosen], members[chosen]
        return _leading(best.reshape(len(prints), -1), partner.reshape(len(prints), -1))


def _leading(scores: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """From each image's best partner in each window, the few best distinct ones."""
    found, every = [], np.arange(len(scores))
    for _ in range(_PARTNERS):
        window = scores.argmax(axis=1)
        other = partners[every, window]
        found.append(np.column_stack([every, other, window])[scores[every, window] > 0])
        scores[partners == other[:, None]] = -np.inf
    return np.concatenate(found)


def _rows_by(cells: np.ndarray, count: int) -> list[np.ndarray]:
    return np.split(np.argsort(cells, kind="stable"), np.bincount(cells, minlength=count).cumsum()[:-1])


def _search(prints: np.ndarray, index: _Index, asking: np.ndarray, families: np.ndarray) -> Copies:
    pairs, windows = [np.empty((0, 2), int)], [_WINDOWS[:0]]
    for rows in _batches(asking):
        for some in _batches(index.partners(prints[rows], families[rows], families), 64):
            first, second = rows[some[:, 0]], some[:, 1]
            scores, aligned = likeness(prints[first], prints[second], _WINDOWS[some[:, 2]])
            pairs.append(np.column_stack([first, second])[scores > NEAR])
            windows.append(aligned[scores > NEAR])
    return Copies(np.concatenate(pairs), np.concatenate(windows))


def find_copies(prints: np.ndarray) -> Copies:
    """Enough pairs to connect each family of copies, though not every pair within a large one."""
    found, asking = Copies(np.empty((0, 2), int), _WINDOWS[:0]), np.arange(len(prints))
    index = _Index(prints) if len(prints) else None
    while index and len(asking):
        more = _search(prints, index, asking, components(found.pairs, len(prints)))
        found = Copies(*map(np.concatenate, zip(found, more, strict=True)))
        asking = np.unique(more.pairs)
    once = np.unique(np.sort(found.pairs), axis=0, return_index=True)[1]
    return Copies(found.pairs[once], found.windows[once])


def near_pairs(first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """(K, 2) indices of copies: i < j within one set, or one for each of `first` with a copy in `second`."""
    if second is None:
        return np.sort(find_copies(first).pairs)
    families = components(find_copies(np.concatenate([first, second])).pairs, len(first) + len(second))
    partner = np.full(len(families), -1)
    partner[families[len(first) :]] = np.arange(len(second))
    pairs = np.column_stack([np.arange(len(first)), partner[families[: len(first)]]])
    return pairs[pairs[:, 1] >= 0]
