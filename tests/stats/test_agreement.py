"""Worked cases, against SciPy, statsmodels and scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import softmax
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar as their_mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from heatcheck.metrics.calibration import Decision, fit_temperature, fit_threshold
from heatcheck.metrics.classification import Evaluation
from heatcheck.stats.bootstrap import Bootstrap, over_seeds
from heatcheck.stats.paired import holm, mcnemar, paired_t

SEEDS = st.integers(0, 2**16)
# Student's sleep data (1908): t = -4.062 on 9 degrees of freedom, p = 0.00283.
SLEEP = np.array(
    [
        [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
        [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
    ]
)


def test_paired_t_on_students_own_data():
    ours, theirs = paired_t(*SLEEP, np.arange(10)), stats.ttest_rel(*SLEEP)
    assert (ours.t, ours.p) == pytest.approx((-4.062, 0.00283), rel=2e-3)
    assert (ours.t, ours.p, ours.low, ours.high) == pytest.approx(
        (*theirs[:2], *theirs.confidence_interval())
    )


def test_repeating_a_patients_images_adds_no_evidence():
    repeats = np.arange(1, 11)
    repeated = paired_t(*SLEEP.repeat(repeats, axis=1), np.arange(10).repeat(repeats))
    assert repeated == pytest.approx(paired_t(*SLEEP, np.arange(10)))


def test_paired_t_without_variation_or_groups():
    assert paired_t(np.ones(5), np.ones(5), np.arange(5)).p == 1
    assert np.isnan(paired_t(np.ones(5), np.zeros(5), np.zeros(5)).p)


@given(SEEDS)
def test_mcnemar_equals_statsmodels(seed):
    first, second = np.random.default_rng(seed).random((2, 60)) < [[0.8], [0.65]]
    assert mcnemar(first, second) == pytest.approx(
        their_mcnemar(metrics.confusion_matrix(first, second)).pvalue
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_equals_statsmodels_and_skips_missing_tests(p):
    np.testing.assert_allclose(holm([np.nan, *p]), [np.nan, *multipletests(p, method="holm")[1]])


@given(SEEDS, st.integers(2, 5))
def test_metrics_equal_scikit_learn(seed, classes):
    rng = np.random.default_rng(seed)
    truth = np.r_[np.arange(classes), rng.integers(classes, size=50)]
    scores = softmax(
        np.round(rng.normal(size=(len(truth), classes))) + np.eye(classes)[truth], axis=1
    )  # with ties
    called = scores.argmax(axis=1)
    ours = Evaluation(truth, called, scores, Bootstrap(np.arange(len(truth)), 20))
    by_class = metrics.precision_recall_fscore_support(truth, called, zero_division=0)[:3]
    areas = [metrics.roc_auc_score(truth == label, scores[:, label]) for label in range(classes)]
    expected = {
        "accuracy": metrics.accuracy_score(truth, called),
        "balanced_accuracy": metrics.balanced_accuracy_score(truth, called),
        "mcc": metrics.matthews_corrcoef(truth, called),
        "brier": metrics.brier_score_loss(truth, scores),
        "f1": metrics.f1_score(truth, called, average="macro"),
        "auc": np.mean(areas),
    }
    assert {name: ours.estimate(name).value for name in expected} == pytest.approx(expected)
    for name, values in zip(("precision", "recall", "f1", "auc"), (*by_class, areas), strict=True):
        assert [ours.estimate(name, label).value for label in range(classes)] == pytest.approx(list(values))
    np.testing.assert_array_equal(ours.confusions[0], metrics.confusion_matrix(truth, called))


def test_calibration_error_by_hand():
    # Four images at 0.95 with three right, and one at 0.65 that is right: (4 x 0.20 + 0.35) / 5.
    scores = np.array([[0.95, 0.05]] * 4 + [[0.35, 0.65]])
    evaluation = Evaluation(np.array([0, 0, 0, 1, 1]), scores.argmax(axis=1), scores, Bootstrap(range(5), 20))
    assert evaluation.estimate("ece").value == pytest.approx(0.23)
    repeats = [replace(evaluation.estimate("ece"), value=value) for value in (0.03, 0.23, 0.43)]
    assert over_seeds(repeats, 0).interval[0] == 0


def test_intervals_match_scipys_bootstrap_and_wilsons():
    values = np.random.default_rng(0).exponential(size=400)
    bootstrap = Bootstrap(range(400), 5000)
    theirs = stats.bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert bootstrap.mean(values).interval == pytest.approx(tuple(theirs), abs=0.006)
    for right in (340, 400):
        wilson = proportion_confint(right, 400, method="wilson")
        assert bootstrap.mean(np.arange(400) < right).interval == pytest.approx(wilson, abs=0.002)


def test_temperature_undoes_overconfidence():
    rng = np.random.default_rng(0)
    logits = 2 * rng.normal(size=(5000, 3))
    truth = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    assert fit_temperature(truth, 3 * logits) == pytest.approx(3, rel=0.05)


@given(SEEDS)
def test_the_threshold_maximises_youdens_index(seed):
    rng = np.random.default_rng(seed)
    positive = np.arange(60) < 15
    scores = np.round(rng.normal(size=60) + 2 * positive, 1)
    false, true, _ = metrics.roc_curve(positive, scores)
    called = scores > fit_threshold(positive, scores)
    assert called[positive].mean() - called[~positive].mean() == pytest.approx((true - false).max())


def test_merged_classes_add_their_probabilities():
    rule = Decision(1.0, np.array([[0, 1], [1, 0], [0, 1]]), threshold=0.8)
    merged = rule.probabilities(np.log([[0.2, 0.3, 0.5], [0.5, 0.1, 0.4]]))
    np.testing.assert_allclose(merged, [[0.3, 0.7], [0.1, 0.9]])
    assert list(rule.predicted(merged)) == [0, 1]


def test_a_large_effect_gets_the_t_tests_p_value_and_not_the_resamples_floor():
    values = np.random.default_rng(0).normal(1.5, 1, 20)
    expected = stats.ttest_1samp(values, 0).pvalue
    assert np.log10(Bootstrap(range(20)).mean(values).p_value) == pytest.approx(np.log10(expected), abs=0.3)
