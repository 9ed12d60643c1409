"""Finding copies of an image, also resized, re-encoded, mirrored, lightly cropped or changed in contrast.

Coarse spectra of many windows of each image propose a few partners, and aligning each pair decides.
"""

from itertools import chain, product
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from heatcheck.data.alignment import likeness
from heatcheck.data.nearest import Nearest, pieces, unit
from heatcheck.data.thumbnails import SIDE, Thumbnails

NEAR = 0.96
_SPANS = [(start, 1 - start - end) for start, end in product((0, 0.045, 0.09), repeat=2)]
_ACROSS = [*_SPANS, *((start + length, -length) for start, length in _SPANS)]
_WINDOWS = np.array([(*down, *across) for down, across in product(_SPANS, _ACROSS)], np.float32)
_WAVES = 10
_PARTNERS = 3


class Copies(NamedTuple):
    """(K, 2) indices, and for each pair the window of the first image that the second shows."""

    pairs: np.ndarray
    windows: np.ndarray


def components(pairs: np.ndarray, count: int) -> np.ndarray:
    """Number the sets that `pairs` connect among `count` items."""
    return connected_components(coo_array((np.ones(len(pairs)), pairs.T), (count, count)), directed=False)[1]


def _waves(spans: list[tuple[float, float]]) -> np.ndarray:
    """Tapered cosines over each span of an axis; all but the first are blind to a constant."""
    start, length = np.array(spans).T[..., None, None]
    places = np.clip(((np.arange(SIDE) + 0.5) / SIDE - start) / length, 0, 1)
    taper = np.sin(np.pi * places)
    waves = taper * np.cos(np.pi * places * np.arange(_WAVES)[:, None])
    waves[:, 1:] -= taper * waves[:, 1:].sum(axis=2, keepdims=True) / taper.sum(axis=2, keepdims=True)
    return waves.reshape(-1, SIDE).astype(np.float32)


def _spectra(images: np.ndarray, down: list, across: list) -> np.ndarray:
    """(N, windows, waves squared), whatever an image's brightness and contrast."""
    spectra = _waves(down) @ images.astype(np.float32) @ _waves(across).T
    spectra = spectra.reshape(len(images), len(down), _WAVES, len(across), _WAVES).swapaxes(2, 3)
    frequency = np.hypot(*np.indices((_WAVES, _WAVES), np.float32))
    return unit((spectra * frequency).reshape(len(images), -1, _WAVES**2))


class _Index:
    """The spectra of whole images, which those of other images' windows are looked up in."""

    def __init__(self, thumbnails: Thumbnails) -> None:
        spectra = np.empty((len(thumbnails), _WAVES**2), np.float32)
        for rows in pieces(np.arange(len(thumbnails))):
            spectra[rows] = _spectra(thumbnails[rows], _SPANS[:1], _SPANS[:1])[:, 0]
        # What the whole set shares tells none apart. A small set may be all copies, so it keeps some.
        self._mean = spectra.mean(axis=0) * len(spectra) / (len(spectra) + 20)
        self._scale = 1 / np.sqrt(spectra.var(axis=0) + 1e-3)
        for some in pieces(spectra):
            some[:] = self._distinctive(some)
        self._nearest = Nearest(spectra)

    def _distinctive(self, spectra: np.ndarray) -> np.ndarray:
        return unit((spectra - self._mean) * self._scale)

    def partners(self, images: np.ndarray, own: np.ndarray, families: np.ndarray) -> np.ndarray:
        """Rows of (position in `images`, partner, window): each image's best outside its `own` family."""
        # In small pieces, which stay in the processor's cache.
        parts = [self._distinctive(_spectra(some, _SPANS, _ACROSS)) for some in pieces(images, 16)]
        queries = np.concatenate(parts).reshape(-1, _WAVES**2)
        best, partner = self._nearest(queries, own.repeat(len(_WINDOWS)), families)
        return _leading(best.reshape(len(images), -1), partner.reshape(len(images), -1))


def _leading(scores: np.ndarray, partners: np.ndarray) -> np.ndarray:
    """From each image's best partner in each window, the few best distinct ones."""
    found, every = [], np.arange(len(scores))
    for _ in range(_PARTNERS):
        window = scores.argmax(axis=1)
        other = partners[every, window]
        found.append(np.column_stack([every, other, window])[scores[every, window] > 0])
        scores[partners == other[:, None]] = -np.inf
    return np.concatenate(found)


def _search(thumbnails: Thumbnails, index: _Index, asking: np.ndarray, families: np.ndarray) -> Copies:
    pairs, windows = [np.empty((0, 2), int)], [_WINDOWS[:0]]
    for rows in pieces(asking):
        for some in pieces(index.partners(thumbnails[rows], families[rows], families), 64):
            first, second = rows[some[:, 0]], some[:, 1]
            scores, aligned = likeness(thumbnails[first], thumbnails[second], _WINDOWS[some[:, 2]])
            pairs.append(np.column_stack([first, second])[scores > NEAR])
            windows.append(aligned[scores > NEAR])
    return Copies(np.concatenate(pairs), np.concatenate(windows))


def find_copies(thumbnails: Thumbnails) -> Copies:
    """Enough pairs to connect each family of copies, though not every pair within a large one."""
    found, asking = Copies(np.empty((0, 2), int), _WINDOWS[:0]), np.arange(len(thumbnails))
    index = _Index(thumbnails) if len(thumbnails) else None
    while index and len(asking):
        more = _search(thumbnails, index, asking, components(found.pairs, len(thumbnails)))
        found = Copies(*map(np.concatenate, zip(found, more, strict=True)))
        asking = np.unique(more.pairs)
    once = np.unique(np.sort(found.pairs), axis=0, return_index=True)[1]
    return Copies(found.pairs[once], found.windows[once])


def copied_in(first: Thumbnails, second: Thumbnails) -> np.ndarray:
    """Which of `first` have a copy in `second`."""
    both = Thumbnails.of(chain(first, second))
    families = components(find_copies(both).pairs, len(both))
    return np.isin(families[: len(first)], families[len(first) :])
