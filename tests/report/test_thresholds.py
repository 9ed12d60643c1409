import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score
from statsmodels.stats.proportion import proportion_confint

from heatcheck.metrics.classification import Evaluation
from heatcheck.stats.bootstrap import Bootstrap


@given(st.integers(0, 1000))
def test_average_precision_is_scikit_learns_with_ties(seed):
    rng = np.random.default_rng(seed)
    truth, chance = np.r_[0, 1, rng.integers(2, size=30)], rng.integers(6, size=32) / 5
    scored = Evaluation(truth, truth, np.column_stack([1 - chance, chance]), Bootstrap(range(32), 10))
    assert scored.estimate("average_precision", 1).value == pytest.approx(
        average_precision_score(truth, chance)
    )


def test_groups_that_happen_to_agree_give_no_narrower_interval_than_independent_images():
    truth, called = np.repeat([0, 1], 9), np.r_[[0] * 9, [1, 0, 0] * 3]
    scored = Evaluation(truth, called, np.eye(2)[called], Bootstrap(np.arange(18) // 3))
    independent = proportion_confint(3, 9, method="wilson")
    for estimate in (scored.estimate("recall", 1), scored.bootstrap.mean(np.where(truth, called, np.nan))):
        assert estimate.interval[0] < independent[0] < independent[1] < estimate.interval[1]
    assert scored.estimate("balanced_accuracy").interval[0] < 0.5
