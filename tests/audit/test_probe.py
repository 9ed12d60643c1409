import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import balanced_accuracy_score

from heatcheck.audit import probe
from heatcheck.audit.model import model_findings
from heatcheck.data.predictions import with_logits


def test_the_closed_form_equals_fitting_each_fold():
    rng = np.random.default_rng(0)
    truth, groups = rng.choice(3, 120, p=[0.6, 0.3, 0.1]), np.arange(120) // 2
    features = rng.standard_normal((120, 5)) + truth[:, None] / 2
    targets, folds = np.eye(3)[truth] / np.bincount(truth), probe.random_folds(groups, 0)
    width = np.square(features[:, None] - features).sum(axis=2).mean()
    called = np.empty(120, int)
    for held in (folds == fold for fold in range(5)):
        fit = KernelRidge(alpha=0.3, kernel="rbf", gamma=1 / width)
        fit.fit(features[~held], targets[~held] - targets[~held].mean(axis=0))
        called[held] = fit.predict(features[held]).argmax(axis=1)
    found = probe.probe(features, truth, groups, 0)
    assert found.accuracy.value == pytest.approx(balanced_accuracy_score(truth, called))


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4)), min_size=2))
def test_a_permutation_moves_whole_groups(pairs):
    labels, sizes = np.array(pairs).T
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    for shuffled in probe.permutations(labels[groups], groups, 3, 0):
        by_group = pd.Series(shuffled).groupby(groups)
        assert (by_group.nunique() == 1).all()
        assert sorted(by_group.first()) == sorted(labels)


def test_p_values_are_uniform_when_features_only_identify_the_patient():
    rng, groups, p = np.random.default_rng(0), np.arange(120) // 4, []
    for seed in range(60):
        features = rng.standard_normal((30, 6))[groups] + 0.05 * rng.standard_normal((120, 6))
        p.append(probe.probe(features, rng.permutation(np.arange(30) % 2)[groups], groups, seed).p)
    assert np.sum(np.array(p) < 0.05) <= 7
    assert 0.4 < np.mean(p) < 0.62


@pytest.mark.parametrize(("cheats", "accuracy", "outside"), [(True, 1, 0.9), (False, 0.5, 0.2)])
def test_a_model_that_needs_no_lungs_is_flagged(cheats, accuracy, outside):
    truth = np.arange(60) % 2
    rows = pd.DataFrame({"id": range(100, 160), "label": np.array(["a", "b"])[truth], "group": range(60)})
    predictions = with_logits(rows.assign(split="test"), np.eye(2)[truth])
    lungs = with_logits(rows[["id"]].assign(region="lung"), np.eye(2)[truth * cheats])
    blanked = pd.concat([lungs, lungs[truth == 1].assign(region="lesion")])
    shares = {"gradcam": 1 - outside + (truth - 0.5) / 10, "random": 0.3, "layercam": 0}
    scores = pd.concat(
        rows.assign(method=method, lung_share_inside=share, lung_ssim=share)
        for method, share in shares.items()
    )
    lung, lesion, attribution = model_findings(
        predictions, blanked, scores, {name: name for name in shares}, ["a", "b"]
    )
    assert (lung.flagged, lung.value) == (cheats, accuracy)
    assert (lesion.flagged, lesion.value) == (False, float(cheats))
    assert (attribution.flagged, attribution.value) == (cheats, pytest.approx(outside))
    assert [row["Map"] for row in attribution.table] == ["gradcam", "random"]
