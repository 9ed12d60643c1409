"""Do 95% intervals hold the truth 95% of the time? Run with -s to see the rates."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from heatcheck.metrics.classification import Evaluation
from heatcheck.stats.bootstrap import Bootstrap, over_seeds
from heatcheck.stats.paired import paired_t

TRIALS = 500
LOWEST = 0.95 - 3 * np.sqrt(0.95 * 0.05 / TRIALS)


def covered(interval, truth):
    return interval[0] <= truth <= interval[1]


def patients(rng, count, gap):
    """One to four correlated images a patient, scored by a calibrated model; 35% of patients are ill."""
    groups = np.repeat(np.arange(count), rng.integers(1, 5, count))
    truth = (rng.random(count) < 0.35)[groups].astype(int)
    signal = (
        gap * truth
        + np.sqrt(0.6) * rng.normal(size=count)[groups]
        + np.sqrt(0.4) * rng.normal(size=len(groups))
    )
    ill = expit(gap * signal - gap**2 / 2 + np.log(0.35 / 0.65))
    return groups, truth, np.column_stack([1 - ill, ill])


def evaluate(groups, truth, scores, resamples=400):
    return Evaluation(truth, scores.argmax(axis=1), scores, Bootstrap(groups, resamples))


@pytest.mark.parametrize(("count", "gap"), [(50, 1.5), (150, 1.5), (150, 3.0)])
def test_classification_intervals_cover(count, gap):
    rng = np.random.default_rng(count)
    population = evaluate(*patients(rng, 200_000, gap), resamples=1)
    truths = {
        name: population.estimate(name).value
        for name in ("accuracy", "balanced_accuracy", "f1", "mcc", "brier")
    }
    truths |= {"auc": stats.norm.cdf(gap / np.sqrt(2)), "ece": 0}
    samples = (evaluate(*patients(rng, count, gap)) for _ in range(TRIALS))
    hits = [
        [covered(one.estimate(name).interval, truth) for name, truth in truths.items()] for one in samples
    ]
    rates = dict(zip(truths, np.mean(hits, axis=0).tolist(), strict=True))
    print(count, gap, rates)
    assert min(rates.values()) >= LOWEST
    assert max(rate for name, rate in rates.items() if name != "ece") <= 0.985


def test_ignoring_patients_would_not_cover():
    rng = np.random.default_rng(0)
    samples = (patients(rng, 150, 1.5) for _ in range(TRIALS))
    areas = (evaluate(range(len(truth)), truth, scores).estimate("auc") for _, truth, scores in samples)
    rate = np.mean([covered(area.interval, stats.norm.cdf(1.5 / np.sqrt(2))) for area in areas])
    print(rate)
    assert rate < 0.9


def test_thirty_heatmap_scores_cover_and_equal_methods_rarely_differ():
    rng, bootstrap, hits = np.random.default_rng(0), Bootstrap(range(30), 1000), []
    for first, second in rng.beta(2, 5, (TRIALS, 2, 30)):
        difference = bootstrap.mean(first) - bootstrap.mean(second)
        hits.append(
            [
                covered(bootstrap.mean(first).interval, 2 / 7),
                covered(difference.interval, 0),
                difference.p_value > 0.05,
                paired_t(first, second, np.arange(30)).p > 0.05,
            ]
        )
    print(rates := np.mean(hits, axis=0))
    assert LOWEST <= rates.min() <= rates.max() <= 0.985


def test_three_seeds_cover_the_mean_over_trainings():
    rng, bootstrap, hits = np.random.default_rng(0), Bootstrap(range(300), 400), []
    for trial in range(TRIALS):
        difficulty = rng.random(300)
        runs = [bootstrap.mean(difficulty < skill) for skill in rng.normal(0.8, 0.04, 3)]
        hits.append([covered(over_seeds(runs, trial).interval, 0.8), covered(runs[0].interval, 0.8)])
    print(rates := np.mean(hits, axis=0))
    assert rates[0] >= LOWEST > rates[1]
