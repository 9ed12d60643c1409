"""Class balancing as a plan over stored images, so that no resampled copy of the data is ever built."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from heatcheck.data.store import Store

NEIGHBOURS = 5


class Plan(NamedTuple):
    """Example i is the image `first[i]`, moved the share `weight[i]` of the way to `second[i]`."""

    first: np.ndarray
    second: np.ndarray
    weight: np.ndarray

    @classmethod
    def of(cls, rows: np.ndarray) -> "Plan":
        return cls(rows, rows, np.zeros(len(rows), np.float32))

    def take(self, examples: np.ndarray | slice) -> "Plan":
        return Plan(*(column[examples] for column in self))

    def images(self, store: Store) -> np.ndarray:
        first = store[self.first]
        if not self.weight.any():
            return first
        return first + self.weight[:, None, None, None] * (store[self.second] - first)


def _neighbours(vectors: np.ndarray) -> np.ndarray:
    """Each vector's nearest others by Euclidean distance; a lone vector has only itself."""
    vectors = vectors - vectors.mean(axis=0)
    products = vectors @ vectors.T
    distances = np.diag(products) - 2 * products
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1)[:, : min(NEIGHBOURS, max(1, len(vectors) - 1))]


def _smote(rows: np.ndarray, count: int, store: Store, rng: np.random.Generator) -> Plan:
    """Chawla et al. 2002, on pixel vectors."""
    near = _neighbours(store[rows].reshape(len(rows), -1))
    first = rng.integers(len(rows), size=count)
    second = near[first, rng.integers(near.shape[1], size=count)]
    return Plan(rows[first], rows[second], rng.random(count, np.float32))


def _copies(rows: np.ndarray, count: int, store: Store, rng: np.random.Generator) -> Plan:
    return Plan.of(rng.choice(rows, count))


_ADD: dict[str, Callable[..., Plan]] = {"oversample": _copies, "smote": _smote}


def balance(strategy: str, rows: np.ndarray, labels: np.ndarray, store: Store, seed: int) -> Plan:
    """The training examples made from `rows`, whose classes are `labels`. No other row is read."""
    rng = np.random.default_rng(seed)
    classes = [rows[labels == label] for label in np.unique(labels)]
    fewest, most = min(map(len, classes)), max(map(len, classes))
    if strategy == "none":
        return Plan.of(rows)
    if strategy == "undersample":
        return Plan.of(np.concatenate([rng.choice(one, fewest, replace=False) for one in classes]))
    added = [_ADD[strategy](one, most - len(one), store, rng) for one in classes if len(one) < most]
    return Plan(*map(np.concatenate, zip(Plan.of(rows), *added, strict=True)))
