"""95% intervals from resampling whole groups of images.

A statistic is a function of image weights, (B, N) to (B, ...), so all resamples are computed at once, and two
statistics from one `Bootstrap` are paired.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import stats

from heatcheck.stats.paired import corrected_t

_CELLS_AT_ONCE = 2_000_000


def ratio(numerator: np.ndarray, denominator: np.ndarray, empty: float = np.nan) -> np.ndarray:
    out = np.full(np.broadcast(numerator, denominator).shape, empty, float)
    return np.divide(numerator, denominator, out=out, where=denominator != 0)


def _wilson(share: float, count: float, z: float) -> tuple[float, float]:
    centre = share + z**2 / (2 * count)
    spread = z * np.sqrt(share * (1 - share) / count + z**2 / (4 * count**2))
    return (centre - spread) / (1 + z**2 / count), (centre + spread) / (1 + z**2 / count)


@dataclass(frozen=True)
class Estimate:
    """A value and its resamples. `groups` counts the independent units behind it, `seeds` the trainings.

    `binomial` is the variance that a share would have over independent images. A few groups that happen to
    agree must not make it look surer than that.
    """

    value: float
    replicates: np.ndarray
    groups: int
    bounds: tuple[float, float] | None = None
    seeds: int = 1
    floor: float = -np.inf
    binomial: float = 0.0

    @cached_property
    def interval(self) -> tuple[float, float]:
        """Wilson's interval at the effective sample size for a bounded score, else expanded percentiles.

        Plain percentiles are too narrow in small samples, and have no width at all around a perfect score.
        """
        replicates = self.replicates[np.isfinite(self.replicates)]
        if self.groups < 2 or len(replicates) < 2 or not np.isfinite(self.value):
            return np.nan, np.nan
        z = stats.t.ppf(0.975, self.groups - 1) * np.sqrt(self.groups / (self.groups - 1))
        if self.bounds is None:
            low, high = np.quantile(replicates, [stats.norm.sf(z), stats.norm.cdf(z)])
            return max(float(low), self.floor), float(high)
        bottom, span = self.bounds[0], self.bounds[1] - self.bounds[0]
        share = float(np.clip((self.value - bottom) / span, 0, 1))
        # The central 95%, not the variance: the noise that `over_seeds` adds has heavy tails.
        deviation = np.ptp(np.quantile(replicates, [0.025, 0.975])) / (2 * 1.96 * span)
        if share * (1 - share) < 1e-9:
            low, high = _wilson(share, self.groups, 1.96)
        else:
            low, high = _wilson(share, share * (1 - share) / max(deviation**2, self.binomial, 1e-18), z)
        return bottom + span * max(low, 0), bottom + span * min(high, 1)

    @property
    def p_value(self) -> float:
        """Two-sided, against a true value of zero; widened for few groups as the interval is."""
        replicates = self.replicates[np.isfinite(self.replicates)]
        if self.groups < 2:
            return np.nan
        beyond = min(np.sum(replicates <= 0), np.sum(replicates >= 0))
        z = stats.norm.isf(min((beyond + 1) / (len(replicates) + 1), 0.5))
        if not beyond and self.seeds < 3 and np.ptp(replicates) > 1e-12:
            # Counting resamples has a floor, which after Holm's correction no effect could pass. The
            # noise of seeds or folds has heavy tails, so there the floor stays.
            z = max(z, abs(self.value) / replicates.std())
        return float(2 * stats.t.sf(z * np.sqrt((self.groups - 1) / self.groups), self.groups - 1))

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value - other.value,
            self.replicates - other.replicates,
            min(self.groups, other.groups),
            seeds=min(self.seeds, other.seeds),
        )


def over_seeds(estimates: Sequence[Estimate], seed: int) -> Estimate:
    """The mean over repeated trainings. From three on, its interval includes their variance.

    Give each training procedure its own `seed`, so that this noise does not cancel in a difference.
    """
    values, count = [one.value for one in estimates], len(estimates)
    replicates = np.mean([one.replicates for one in estimates], axis=0)
    if count >= 3:
        noise = np.random.default_rng(seed).standard_t(count - 1, len(replicates))
        replicates = replicates + noise * stats.sem(values)
    return replace(estimates[0], value=float(np.mean(values)), replicates=replicates, seeds=count)


def over_folds(differences: Sequence[float], folds: int, resamples: int) -> Estimate:
    """`corrected_t` as an estimate, whose replicates are the quantiles of its t distribution."""
    test, freedom = corrected_t(differences, folds), len(differences) - 1
    error = (test.high - test.difference) / stats.t.ppf(0.975, freedom)
    quantiles = stats.t.ppf((np.arange(resamples) + 0.5) / resamples, freedom)
    return Estimate(test.difference, test.difference + error * quantiles, 10**6, seeds=len(differences))


class Bootstrap:
    """Resamples of the groups to which N images belong."""

    def __init__(
        self, groups: Sequence | np.ndarray | pd.Series, resamples: int = 2000, seed: int = 0
    ) -> None:
        self._codes = pd.factorize(np.asarray(groups))[0]
        count, rng = self._codes.max() + 1, np.random.default_rng(seed)
        self._counts = np.ones((resamples + 1, count), np.uint8)
        for row in self._counts[1:]:
            row[:] = np.bincount(rng.integers(count, size=count), minlength=count)

    def apply(self, statistic: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        """The statistic of the sample itself in row 0, then of each resample."""
        chunks = np.array_split(self._counts, -(-len(self._counts) * len(self._codes) // _CELLS_AT_ONCE))
        return np.concatenate(
            [statistic(chunk[:, self._codes].astype(float)) for chunk in chunks if len(chunk)]
        )

    def groups(self, images: np.ndarray) -> int:
        """How many groups the selected images belong to."""
        return len(np.unique(self._codes[images]))

    def mean(self, values: np.ndarray | pd.Series) -> Estimate:
        """The mean over the images whose value is not NaN."""
        values = np.asarray(values, float)
        known = ~np.isnan(values)
        means = self.apply(lambda weights: ratio(weights @ np.where(known, values, 0), weights @ known))
        estimate = Estimate(float(means[0]), means[1:], self.groups(known))
        if not (known.any() and np.isin(values[known], (0, 1)).all()):
            return estimate
        return replace(estimate, bounds=(0, 1), binomial=means[0] * (1 - means[0]) / known.sum())
