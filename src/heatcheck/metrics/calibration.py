"""How well probabilities match frequencies, and what is fitted on validation images to decide."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

from heatcheck.stats.bootstrap import Bootstrap, Estimate

BINS = 10


def brier(truth: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """Each image's squared error, summed over classes; for two classes the usual half of that."""
    classes = probabilities.shape[1]
    return ((probabilities - np.eye(classes)[truth]) ** 2).sum(axis=1) / (2 if classes == 2 else 1)


def confidence_bins(probabilities: np.ndarray) -> np.ndarray:
    """Which of `BINS` equal bins holds each image's highest probability."""
    return np.minimum((probabilities.max(axis=1) * BINS).astype(int), BINS - 1)


def calibration_error(truth: np.ndarray, probabilities: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """Expected calibration error of the top class (Guo et al. 2017).

    Noise inflates a sum of absolute gaps, so resampled errors would never reach down to a calibrated model's
    zero. The replicates instead move the value, up and down in turn, by how far all the gaps moved: by the
    triangle inequality that bounds its error.
    """
    confidence, bins = probabilities.max(axis=1), np.eye(BINS)[confidence_bins(probabilities)]
    excess = (probabilities.argmax(axis=1) == truth) - confidence
    gaps = bootstrap.apply(lambda weights: (weights * excess) @ bins / weights.sum(axis=1, keepdims=True))
    # A bin that happens to hold no mistake hardly varies when resampled: add what chance alone would give it.
    unseen = np.sqrt(np.maximum((confidence * (1 - confidence) - excess**2) @ bins, 0)) / len(truth)
    moves = gaps[1:] - gaps[0] + unseen * np.random.default_rng(0).standard_normal(gaps[1:].shape)
    value, moved = np.abs(gaps[0]).sum(), np.abs(moves).sum(axis=1)
    replicates = value + moved * np.resize([1, -1], len(moved))
    return Estimate(float(value), replicates, bootstrap.groups(np.arange(len(truth))), floor=0)


def fit_temperature(truth: np.ndarray, logits: np.ndarray) -> float:
    """The divisor of the logits with the lowest log loss. It is bounded, as a perfect fit has no minimum."""

    def loss(log_temperature: float) -> float:
        return -log_softmax(logits / np.exp(log_temperature), axis=1)[np.arange(len(truth)), truth].mean()

    return float(np.exp(minimize_scalar(loss, bounds=np.log([0.25, 20]), method="bounded").x))


def fit_threshold(positive: np.ndarray, scores: np.ndarray) -> float:
    """The cut, midway between two scores, with the highest sensitivity plus specificity."""
    levels, index = np.unique(scores, return_inverse=True)
    if len(levels) == 1:
        return 0.5
    gains = np.where(positive, -1 / positive.sum(), 1 / (~positive).sum())
    best = np.cumsum(np.bincount(index, gains))[:-1].argmax()
    return float(levels[best : best + 2].mean())


class Decision(NamedTuple):
    """A rule from logits to the classes of an external set. `merge` is (our classes, its classes), 0 or 1."""

    temperature: float
    merge: np.ndarray
    threshold: float | None = None

    @classmethod
    def fit(cls, truth: np.ndarray, logits: np.ndarray, merge: np.ndarray) -> "Decision":
        """Freeze the rule on validation images. Two classes get a threshold on the second."""
        rule = cls(fit_temperature(truth, logits), merge)
        if merge.shape[1] > 2:
            return rule
        return rule._replace(threshold=fit_threshold(merge[truth, 1] > 0, rule.probabilities(logits)[:, 1]))

    def probabilities(self, logits: np.ndarray) -> np.ndarray:
        return np.exp(log_softmax(logits / self.temperature, axis=1)) @ self.merge

    def predicted(self, probabilities: np.ndarray) -> np.ndarray:
        if self.threshold is None:
            return probabilities.argmax(axis=1)
        return (probabilities[:, 1] > self.threshold).astype(int)
