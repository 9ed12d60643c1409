"""Tests of two methods or classifiers on the same images."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats


class Paired(NamedTuple):
    difference: float
    low: float
    high: float
    t: float
    p: float
    groups: int


def paired_t(first: np.ndarray, second: np.ndarray, groups: np.ndarray) -> Paired:
    """Student's paired test on each group's mean difference. Images with a NaN are left out."""
    by_image = pd.Series(np.asarray(first, float) - np.asarray(second, float))
    return _t_test(by_image.groupby(np.asarray(groups)).mean().dropna())


def corrected_t(differences: Sequence[float], folds: int) -> Paired:
    """The corrected resampled t-test (Nadeau and Bengio 2003) on a score's difference in each test fold.

    Folds share training images, so the variance of their mean is (1 / n + test size / training size) times
    that of one, not 1 / n times.
    """
    return _t_test(pd.Series(differences), np.sqrt(1 + len(differences) / (folds - 1)))


def _t_test(differences: pd.Series, widening: float = 1) -> Paired:
    count, mean = len(differences), float(differences.mean())
    if count < 2:
        return Paired(mean, np.nan, np.nan, np.nan, np.nan, count)
    error = float(differences.sem()) * widening
    t = mean / error if error else np.copysign(np.inf, mean) if mean else 0.0
    reach = stats.t.ppf(0.975, count - 1) * error
    return Paired(mean, mean - reach, mean + reach, t, 2 * stats.t.sf(abs(t), count - 1), count)


def mcnemar(first_right: np.ndarray, second_right: np.ndarray) -> float:
    """The exact two-sided p-value, from the images that just one of two classifiers gets right."""
    only_first, only_second = np.sum(first_right & ~second_right), np.sum(second_right & ~first_right)
    return min(1.0, 2 * float(stats.binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)))


def holm(p_values: Sequence[float] | np.ndarray | pd.Series) -> np.ndarray:
    """Holm's adjusted p-values. A NaN is no test and does not count."""
    adjusted = np.array(p_values, float)
    order = np.argsort(adjusted)[: np.sum(~np.isnan(adjusted))]
    adjusted[order] = np.minimum(1, np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1)))
    return adjusted
