"""A small classifier that says how much of the label some features give away.

It is kernel ridge regression. Its out-of-fold scores are a fixed matrix times the labels, so each permutation
of the labels costs one product and no fit.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import linalg

from heatcheck.metrics.classification import Evaluation
from heatcheck.stats.bootstrap import Bootstrap, Estimate, ratio

FOLDS = 5
MOST_IMAGES = 2000
PERMUTATIONS = 999
_RIDGE = 0.3
_COLUMNS_AT_ONCE = 1000


class Probed(NamedTuple):
    """`confidence` is by how much each image's own class led the next."""

    accuracy: Estimate
    p: float
    confidence: np.ndarray


def kernel(features: np.ndarray) -> np.ndarray:
    """Gaussian similarities between (N, ...) features, as wide as their mean distance."""
    centred = features.reshape(len(features), -1).astype(np.float32)
    centred -= centred.mean(axis=0)
    products = centred @ centred.T
    lengths = products.diagonal().copy()
    distances = np.maximum(lengths[:, None] + lengths - 2 * products, 0)
    return np.exp(np.maximum(distances / -(distances.mean() or 1), -30))


def random_folds(groups: np.ndarray, seed: int) -> np.ndarray:
    """Folds of whole groups. They ignore the labels, or permuting those would not give the null."""
    codes = pd.factorize(groups)[0]
    return (np.random.default_rng(seed).permutation(codes.max() + 1) % FOLDS)[codes]


def out_of_fold(similarities: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The matrix that takes targets to their held-out predictions, less the training folds' mean."""
    weights = np.zeros_like(similarities)
    for fold in np.unique(folds):
        held, rest = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold)
        factor = linalg.cho_factor(
            similarities[np.ix_(rest, rest)] + np.float32(_RIDGE) * np.eye(len(rest), dtype=np.float32)
        )
        solved = linalg.cho_solve(factor, similarities[np.ix_(rest, held)]).T
        weights[np.ix_(held, rest)] = solved - solved.mean(axis=1, keepdims=True)
    return weights


def scores(weights: np.ndarray, labellings: np.ndarray, classes: int) -> np.ndarray:
    """(N, labellings, classes) for (N, labellings) class indices, with every class counting the same."""
    targets = (labellings[..., None] == np.arange(classes)).astype(np.float32)
    targets /= np.maximum(targets.mean(axis=0), 1e-6)
    return (weights @ targets.reshape(len(targets), -1)).reshape(targets.shape)


def permutations(truth: np.ndarray, groups: np.ndarray, count: int, seed: int) -> Iterator[np.ndarray]:
    """Labellings in which each group takes the labels of another, so that a patient's images stay alike."""
    rng, codes = np.random.default_rng(seed), pd.factorize(groups)[0]
    sizes = np.bincount(codes)
    starts, place = sizes.cumsum() - sizes, pd.Series(codes).groupby(codes).cumcount().to_numpy()
    by_group = truth[np.argsort(codes, kind="stable")]
    for _ in range(count):
        donor, turn = rng.permutation(len(sizes))[codes], rng.integers(2**30, size=len(sizes))[codes]
        yield by_group[starts[donor] + (place + turn) % sizes[donor]]


def _balanced_accuracies(weights: np.ndarray, labellings: np.ndarray, classes: int) -> np.ndarray:
    right = scores(weights, labellings, classes).argmax(axis=2) == labellings
    members = labellings[..., None] == np.arange(classes)
    return np.nanmean(ratio((members & right[..., None]).sum(axis=0), members.sum(axis=0)), axis=1)


def balanced_accuracy(truth: np.ndarray, predicted: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """Over the classes that `truth` has. A prediction of any other class is wrong."""
    present, codes = np.unique(truth, return_inverse=True)
    if len(present) == 1:
        return bootstrap.mean(truth == predicted)
    called = np.where(truth == predicted, codes, (codes + 1) % len(present))
    return Evaluation(codes, called, np.eye(len(present))[called], bootstrap).estimate("balanced_accuracy")


def probe(features: np.ndarray, truth: np.ndarray, groups: np.ndarray, seed: int) -> Probed:
    """Cross-validate by group, and test against chance. Probes of the same images and seed are paired."""
    classes = truth.max() + 1
    weights = out_of_fold(kernel(features), random_folds(groups, seed))
    scored = scores(weights, truth[:, None], classes)[:, 0]
    accuracy = balanced_accuracy(truth, scored.argmax(axis=1), Bootstrap(groups, 1000, seed))
    shuffled = np.column_stack(list(permutations(truth, groups, PERMUTATIONS, seed)))
    parts = np.array_split(
        shuffled, min(PERMUTATIONS, -(-PERMUTATIONS * classes // _COLUMNS_AT_ONCE)), axis=1
    )
    null = np.concatenate([_balanced_accuracies(weights, part, classes) for part in parts])
    own = truth[:, None] == np.arange(classes)
    lead = scored[own] - np.where(own, -np.inf, scored).max(axis=1)
    return Probed(accuracy, (1 + np.sum(null >= accuracy.value - 1e-9)) / (1 + PERMUTATIONS), lead)


def testable(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the classes that have a group (`unit`) for each fold; none unless two classes do."""
    rows = rows[rows.groupby("label").unit.transform("nunique") >= FOLDS]
    return rows if rows.label.nunique() > 1 else rows[:0]


def sample(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Up to `MOST_IMAGES` testable rows, with rare classes kept whole."""
    shuffled = testable(rows).sample(frac=1, random_state=seed)
    turns = shuffled.groupby("label").cumcount().sort_values(kind="stable")
    return testable(rows.loc[turns.index[:MOST_IMAGES]].sort_index())
