"""Classification metrics, each with its interval."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from heatcheck.metrics.calibration import brier, calibration_error
from heatcheck.stats.bootstrap import Bootstrap, Estimate, ratio

TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false_positive_rate": "False positive rate",
    "false_negative_rate": "False negative rate",
    "confidence": "Probability of the true class",
    "loss": "Log loss",
    "mcc": "MCC",
    "auc": "AUC",
    "average_precision": "Average precision",
    "brier": "Brier score",
    "ece": "Calibration error",
}
PER_CLASS = (
    "precision",
    "recall",
    "f1",
    "auc",
    "average_precision",
    "false_positive_rate",
    "false_negative_rate",
    "confidence",
)


def _tally(bins: np.ndarray, count: int) -> csr_array:
    """The matrix that sums image weights into `count` bins."""
    return csr_array((np.ones(len(bins)), (np.arange(len(bins)), bins)), (len(bins), count))


def _auc(negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """From counts by rising score: the chance that a positive outranks a negative, ties counting half."""
    wins = (positive * (negative.cumsum(axis=1) - negative / 2)).sum(axis=1)
    return ratio(wins, positive.sum(axis=1) * negative.sum(axis=1))


def _average_precision(negative: np.ndarray, positive: np.ndarray) -> np.ndarray:
    negative, positive = negative[:, ::-1], positive[:, ::-1]
    precision = ratio(positive.cumsum(axis=1), (positive + negative).cumsum(axis=1), 0)
    return ratio((positive * precision).sum(axis=1), positive.sum(axis=1))


@dataclass
class Evaluation:
    """Predictions for N images: class indices, and (N, classes) probabilities."""

    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    bootstrap: Bootstrap

    @cached_property
    def confusions(self) -> np.ndarray:
        """(resamples + 1, true class, predicted class); the first is the sample's own."""
        classes = self.probabilities.shape[1]
        tally = _tally(self.truth * classes + self.predicted, classes**2)
        return self.bootstrap.apply(lambda weights: weights @ tally).reshape(-1, classes, classes)

    def _area(self, area: Callable[[np.ndarray, np.ndarray], np.ndarray], label: int) -> np.ndarray:
        """One class against the rest."""
        levels, rank = np.unique(self.probabilities[:, label], return_inverse=True)
        tally = _tally(rank + len(levels) * (self.truth == label), 2 * len(levels))
        return self.bootstrap.apply(lambda weights: area(*np.split(weights @ tally, 2, axis=1)))

    @cached_property
    def _aucs(self) -> np.ndarray:
        return np.column_stack([self._area(_auc, label) for label in range(self.probabilities.shape[1])])

    def _resampled(self, metric: str) -> np.ndarray:
        """A value for the sample and for each resample; in columns by class if the metric has them."""
        hits = np.diagonal(self.confusions, axis1=1, axis2=2)
        actual, called = self.confusions.sum(axis=2), self.confusions.sum(axis=1)
        total = actual.sum(axis=1)
        match metric:
            case "accuracy":
                return hits.sum(axis=1) / total
            case "mcc":
                spreads = (total**2 - (actual**2).sum(axis=1)) * (total**2 - (called**2).sum(axis=1))
                return ratio(hits.sum(axis=1) * total - (actual * called).sum(axis=1), np.sqrt(spreads), 0)
            case "precision":
                return ratio(hits, called, 0)
            case "recall" | "balanced_accuracy":
                return ratio(hits, actual)
            case "false_negative_rate":
                return ratio(actual - hits, actual)
            case "false_positive_rate":
                return ratio(called - hits, total[:, None] - actual)
            case "f1":
                return ratio(2 * hits, actual + called)
            case "auc":
                return self._aucs
            case "average_precision":
                return np.column_stack([self._area(_average_precision, one) for one in range(hits.shape[1])])
        raise KeyError(metric)

    def _binomial(self, metric: str, shares: np.ndarray, label: int | None) -> float:
        """The variance over independent images, of the metrics that are shares or means of shares."""
        actual, called = self.confusions[0].sum(axis=1), self.confusions[0].sum(axis=0)
        counts = dict.fromkeys(["recall", "balanced_accuracy", "false_negative_rate"], actual)
        counts |= {
            "accuracy": actual.sum(),
            "precision": called,
            "false_positive_rate": actual.sum() - actual,
        }
        count = np.asarray(counts.get(metric, 0))
        shares = (np.nan_to_num(shares) * count + 0.5) / (count + 1)  # All right is still not certain.
        variances = ratio(np.atleast_1d(shares * (1 - shares)), count, 0)
        return float(variances.mean() / len(variances) if label is None else variances[label])

    def estimate(self, metric: str, label: int | None = None) -> Estimate:
        """One of `TITLES`. Without `label`, a metric of `PER_CLASS` is the mean over classes."""
        if metric == "brier":
            worst = 1 if self.probabilities.shape[1] == 2 else 2
            return replace(self.bootstrap.mean(brier(self.truth, self.probabilities)), bounds=(0, worst))
        if metric in ("confidence", "loss"):
            chance = self.probabilities[np.arange(len(self.truth)), self.truth]
            values = chance if metric == "confidence" else -np.log(np.maximum(chance, 1e-7))
            mean = self.bootstrap.mean(
                values if label is None else np.where(self.truth == label, values, np.nan)
            )
            return replace(mean, bounds=(0, 1) if metric == "confidence" else None)
        if metric == "ece":
            return calibration_error(self.truth, self.probabilities, self.bootstrap)
        values = self._resampled(metric)
        binomial = self._binomial(metric, values[0], label)
        if values.ndim == 1:
            groups = self.bootstrap.groups(np.arange(len(self.truth)))
        elif label is None:
            groups = min(self.bootstrap.groups(self.truth == one) for one in range(values.shape[1]))
            values = values.mean(axis=1)
        else:
            among = {"precision": self.predicted == label, "false_positive_rate": self.truth != label}
            groups = self.bootstrap.groups(among.get(metric, self.truth == label))
            values = values[:, label]
        return Estimate(
            float(values[0]), values[1:], groups, (-1, 1) if metric == "mcc" else (0, 1), binomial=binomial
        )
