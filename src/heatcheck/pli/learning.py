"""What PLI estimates from arrays. `positive` always says which images are of the positive class."""

import numpy as np
from sklearn.linear_model import LogisticRegression

from heatcheck.pli.fuzzy import LEVELS, NEUTRAL, centres_at, memberships
from heatcheck.pli.rules import Linear, Rule, RuleBase
from heatcheck.study.pli import Pli

_PRIOR = 0.05  # Each class starts with this share of an average rule's pixels, so rare pairs stay neutral.
_PENALTIES = (1.0, 10.0, 100.0, 1000.0)
_BINS = np.linspace(0.1, 1, 901) + 5e-4  # Upper edges, between which the levels lie.
_SPECIFICITY = (0.80, 0.95)  # The shares of negative images' pixels that are healthy, and not infected.


def _regress(features: np.ndarray, labels: np.ndarray, penalty: float, counts: np.ndarray | None) -> Linear:
    mean, spread = features.mean(axis=0, dtype=float), features.std(axis=0, dtype=float)
    spread = np.where(spread > 1e-6 * np.abs(mean), spread, np.inf)  # A constant gets no weight.
    fitted = LogisticRegression(C=1 / penalty, max_iter=1000).fit((features - mean) / spread, labels, counts)
    weights = fitted.coef_[0] / spread
    return Linear(weights=weights.tolist(), bias=fitted.intercept_[0] - weights @ mean)


def calibrate(scores: np.ndarray, positive: np.ndarray) -> Linear:
    """Platt's scaling of (N, 1) scores. His softened labels keep it finite when the classes separate."""
    soft = np.where(positive, 1 - 1 / (positive.sum() + 2), 1 / ((~positive).sum() + 2))
    return _regress(np.tile(scores, (2, 1)), np.repeat([1, 0], len(soft)), 1e-4, np.r_[soft, 1 - soft])


def channel_weights(means: np.ndarray, positive: np.ndarray, background: np.ndarray) -> np.ndarray:
    """One layer's weights from its channels' means (N, channels), such that its mean evidence has variance 1.

    `background` is the channels at places in negative images. The regression is penalised by the variance
    that its weights would give there, since patterns that cancel in an image's mean would still mark its map.
    """
    spread = background.std(axis=0, dtype=float)
    spread += 0.1 * spread.mean() or 1
    covariance = np.atleast_2d(np.cov(background / spread, rowvar=False))
    variances, directions = np.linalg.eigh(covariance)
    whitening = directions / np.sqrt(variances + 1) / spread[:, None]
    white = (means - means.mean(axis=0, dtype=float)) @ whitening
    fitted = LogisticRegression(C=10 / len(means), max_iter=1000).fit(white / (white.std() or 1), positive)
    weights = whitening @ fitted.coef_[0]
    return weights / ((white @ fitted.coef_[0]).std() or 1)


def baseline(train: np.ndarray, positive: np.ndarray, validation: np.ndarray, truth: np.ndarray) -> Linear:
    """Logistic regression, with its penalty chosen and its output calibrated on the validation images."""

    def calibrated(penalty: float) -> Linear:
        raw = _regress(train, positive, penalty, None)
        scaling = calibrate(raw(validation)[:, None], truth)
        weights = np.multiply(raw.weights, scaling.weights).tolist()
        return Linear(weights=weights, bias=scaling(np.array([raw.bias])).item())

    signs = np.where(truth, -1, 1)
    return min(map(calibrated, _PENALTIES), key=lambda one: np.logaddexp(0, signs * one(validation)).sum())


def learn_rules(evidence: np.ndarray, intensity: np.ndarray, positive: np.ndarray, settings: Pli) -> RuleBase:
    """A rule for each pair of sets, from the evidence and the intensity (N, pixels) of training images.

    A rule concludes the share of its pixels that would come from positive images if the classes were equally
    common. Its strength is its term in the symmetric Kullback-Leibler divergence between the classes.
    """
    quantiles = np.linspace(*settings.range, settings.sets)
    rows, columns = centres_at(evidence, quantiles), centres_at(intensity, quantiles)

    def support(chosen: np.ndarray) -> np.ndarray:
        fired = (
            memberships(evidence[chosen].ravel(), rows) @ memberships(intensity[chosen].ravel(), columns).T
        )
        return fired / fired.sum() + _PRIOR / fired.size

    ill, well = support(positive), support(~positive)
    levels = np.rint(ill / (ill + well) * (len(LEVELS) - 1)).astype(int)
    strength = (ill - well) * np.log(ill / well)
    rules = [Rule(i, j, int(levels[i, j]), float(strength[i, j])) for i, j in np.ndindex(levels.shape)]
    rules.sort(key=lambda rule: (rule.level == NEUTRAL, -rule.strength))
    return RuleBase(
        normalisation=settings.normalisation,
        evidence_sets=rows.tolist(),
        intensity_sets=columns.tolist(),
        rules=tuple(rules[: settings.rules]),
    )


def histogram(maps: np.ndarray) -> np.ndarray:
    """Counts of infection in steps of 0.001, which can be added up batch by batch."""
    return np.histogram(maps, len(_BINS), (_BINS[0] - 1e-3, _BINS[-1]))[0]


def thresholds(negative_histogram: np.ndarray) -> tuple[float, float]:
    """Where uncertain and infected begin, from the `histogram` of negative images."""
    shares = np.cumsum(negative_histogram) / negative_histogram.sum()
    low, high = _BINS[np.searchsorted(shares, _SPECIFICITY)].round(4).tolist()
    return low, high
