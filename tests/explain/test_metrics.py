"""Heatmap metrics against values worked out by hand."""

import subprocess
import sys

import numpy as np
import pytest
from explain.builders import assert_same, linear, pictures, small
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from heatcheck import explain, score
from heatcheck.data.regions import mask_of_boxes
from heatcheck.errors import InputError
from heatcheck.metrics.catalogue import METRICS
from heatcheck.metrics.faithfulness import Schedule
from heatcheck.metrics.imputation import impute
from heatcheck.metrics.stability import continuity
from heatcheck.models.classifier import Classifier

WEIGHTS = np.array([[2.0, -1.0], [0.5, 1.0]])
ONES = np.ones((1, 2, 2, 1))


@pytest.fixture(scope="module")
def adder():
    return linear(WEIGHTS[..., None, None], "sigmoid")


@pytest.fixture(scope="module")
def model():
    return small(activation="softmax")


def test_deletion(adder):
    curve = expit([2.5, 0.5, -0.5, -1, 0])
    (row,) = score(adder, ONES, [WEIGHTS], ["deletion", "deletion_correlation"], steps=4).itertuples()
    assert row.deletion == pytest.approx(np.trapezoid(curve, dx=0.25))
    assert row.deletion_correlation == pytest.approx(np.corrcoef([2, 1, 0.5, -1], -np.diff(curve))[0, 1])


def test_uneven_steps_and_another_baseline(adder):
    area = score(adder, ONES, [WEIGHTS], ["deletion"], steps=3, baseline=0.5).deletion[0]
    assert area == pytest.approx(np.trapezoid(expit([2.5, 1, 0.75, 1.25]), [0, 0.5, 0.75, 1]))


def test_insertion_starts_from_the_blurred_image():
    weights, (image,) = np.random.default_rng(0).normal(size=(20, 20)) / 3, pictures(1, (20, 20, 1))
    heatmap = np.kron([[4, 3], [2, 1]], np.ones((10, 10)))
    blurred = gaussian_filter(image[..., 0], 1)
    curve = expit(
        [(weights * np.where(heatmap > rank, image[..., 0], blurred)).sum() for rank in (4, 3, 2, 1, 0)]
    )
    metrics = ["insertion", "insertion_correlation"]
    scores = score(linear(weights[..., None, None]), [image], [heatmap], metrics, target=1, cell=10)
    assert_same(
        scores.iloc[0], [np.trapezoid(curve, dx=0.25), np.corrcoef([4, 3, 2, 1], np.diff(curve))[0, 1]]
    )


def test_a_constant_map_has_no_correlation_and_drops_nothing(adder):
    metrics = ["deletion_correlation", "average_drop", "increase_in_confidence", "sparsity"]
    np.testing.assert_array_equal(score(adder, ONES, 0.1 * ONES[..., 0], metrics).iloc[0], [np.nan, 0, 0, 0])


def test_average_drop_and_increase_in_confidence(adder):
    maps = [[[0, 4], [2, 0]], [[1, 0], [1, 1]]]
    scores = score(adder, ONES[[0, 0]], maps, ["average_drop", "increase_in_confidence", "sparsity"])
    assert_same(scores, [[1 - expit(-0.75) / expit(2.5), 0, 5 / 8], [0, 1, 1 / 4]], 1e-5)


def test_completeness_gap(adder):
    assert_same(score(adder, ONES[[0, 0]], [WEIGHTS, 3 * WEIGHTS], "completeness_gap"), [[0], [5]], 1e-5)


def test_ties_favour_no_part_of_the_image():
    first_half = Schedule.of(np.zeros((60, 60)), 2, 1, seed=0).turn == 0
    assert first_half.mean() == 0.5
    assert abs(first_half[:30].mean() - 0.5) < 0.05 and abs(first_half[:, :30].mean() - 0.5) < 0.05


def test_imputation_solves_for_the_weighted_mean_of_the_neighbours():
    ramp = np.add.outer(np.arange(9.0), 2 * np.arange(12))[..., None]
    hole = mask_of_boxes([(2, 3, 7, 4)], (9, 12))
    filled = impute(np.where(hole[..., None], 5, ramp), hole, np.random.default_rng(0))
    np.testing.assert_array_equal(filled[~hole], ramp[~hole])
    assert 0.005 < np.sqrt(np.mean((filled - ramp)[hole] ** 2)) / 30 < 0.015
    cross = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])[..., None]
    centre = mask_of_boxes([(1, 1, 1, 1)], (3, 3))
    assert impute(cross, centre, np.random.default_rng(0))[1, 1, 0] == pytest.approx(2 / 3, abs=0.03)


def test_road_is_not_fooled_by_the_fill(adder):
    """On a flat image imputation restores every pixel, while deletion moves the logit."""
    scores = score(adder, ONES, [WEIGHTS], ["road", "deletion"])
    assert scores.road[0] == pytest.approx(expit(2.5)) and scores.deletion[0] < 0.6


def test_localisation_runs_no_network(model, monkeypatch):
    monkeypatch.setattr(Classifier, "network", lambda *args: pytest.fail("the network was asked for"))
    mask = mask_of_boxes([(0, 0, 4, 4)], (12, 12))
    shifted = mask_of_boxes([(2, 0, 4, 4)], (12, 12)) * 3.0
    shifted[8:] = -9
    metrics = ["iou", "dice", "hit_rate", "share_inside", "empty", "ssim"]
    scores = score(
        model,
        pictures(4),
        [shifted, 5.0 * mask, -1.0 * mask, shifted],
        metrics,
        [mask, mask, mask, mask & False],
    )
    np.testing.assert_allclose(scores.iloc[0, :5], [1 / 3, 1 / 2, 1 / 2, 1 / 2, 0])
    np.testing.assert_allclose(
        scores.iloc[1:], [[1, 1, 1, 1, 0, 1], [0, 0, 0, 0, 1, 0], [*[np.nan] * 4, 0, np.nan]]
    )
    assert scores.ssim[0] < 0.9


def test_a_fixed_threshold_is_a_share_of_the_peak(model):
    heatmap, mask = np.tile(np.arange(1.0, 13), (1, 12, 1)), mask_of_boxes([(9, 0, 3, 12)], (12, 12))
    ious = [
        score(model, pictures(1), heatmap, ["iou"], [mask], threshold=t).iou[0] for t in (0.8, 0.3, "otsu")
    ]
    assert ious == pytest.approx([1, 3 / 9, 3 / 6])


def test_continuity_of_a_map_that_is_the_image():
    image = gaussian_filter(pictures(1, (40, 40, 1))[0], (4, 4, 0))
    heatmap = image[..., 0].astype(float)

    def under(perturbation, method=lambda changed: changed[..., 0]):
        return continuity(image, heatmap, method, perturbation=perturbation, strength=None, repeats=2, seed=0)

    brighter = under("brightness")
    assert brighter["continuity_ssim"] == pytest.approx(1) and brighter["lipschitz"] < 1e-3
    assert brighter["max_sensitivity"] == pytest.approx(
        0.05 * np.ptp(image) * 40 / np.linalg.norm(image), 1e-3
    )
    noisy = under("noise")
    assert 1 < noisy["lipschitz"] < 2  # Stretching the noisy map to [0, 1] adds to the noise itself.
    assert 0.02**2 < noisy["continuity_mse"] < 0.04**2
    turned_with_the_image, stuck = under("rotation"), under("rotation", lambda changed: heatmap)
    assert turned_with_the_image["continuity_mse"] < stuck["continuity_mse"] / 20


def test_metrics_that_explain_again_rank_the_controls_as_expected(model):
    images, metrics = pictures(), ["continuity_ssim", "max_sensitivity", "sanity_weights", "sanity_class"]
    scores = {
        m: score(model, images, explain(model, images, m), metrics, method=m)
        for m in ("center", "random", "deeplift")
    }
    np.testing.assert_allclose(scores["center"], [[1, 0, 1, 1]] * 2, atol=1e-6)
    assert (scores["random"].continuity_ssim < 0.3).all() and (scores["deeplift"].continuity_ssim > 0.6).all()
    assert (scores["deeplift"].sanity_weights.abs() < 0.6).all()


def test_sanity_checks_leave_the_model_alone_and_pass_options_on(model):
    images, options = pictures(), {"patch": 4, "stride": 4, "baseline": 0.5}
    maps, weights = explain(model, images, "occlusion", **options), model.get_weights()
    table = score(
        model, images, maps, list(METRICS), images[..., 0] > 0.5, method="occlusion", strength=1e-6, **options
    )
    assert list(table) == list(METRICS) and table.notna().all(axis=None)
    assert (table.max_sensitivity < 1e-2).all()
    assert all(np.array_equal(a, b) for a, b in zip(weights, model.get_weights(), strict=True))
    np.testing.assert_array_equal(explain(model, images, "occlusion", **options), maps)


def test_the_other_side_of_one_unit_is_the_opposite_map(adder):
    maps = explain(adder, ONES, "deeplift")
    assert score(adder, ONES, maps, ["sanity_class"], method="deeplift").sanity_class[0] == pytest.approx(-1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["deleting"]}, "Unknown metric 'deleting'"),
        ({"metrics": ["iou"]}, "masks must be.*got none"),
        ({"metrics": ["lipschitz"]}, "needs method="),
        ({"metrics": ["lipschitz"], "method": "gradcam", "perturbation": "zoom"}, "'zoom'"),
        ({"maps": np.zeros((2, 5, 5))}, r"maps must be.*\(2, 12, 12\)"),
        ({"maps": np.full((2, 12, 12), np.nan)}, "NaN"),
        ({"patch": 3}, "no option 'patch'"),
        ({"threshold": 2}, "threshold"),
        ({"steps": 0}, "steps"),
    ],
)
def test_a_mistake_is_named(model, options, message):
    with pytest.raises(InputError, match=message):
        score(model, pictures(), **({"maps": pictures()[..., 0]} | options))


def test_the_catalogue_imports_no_keras():
    code = "import sys, heatcheck.metrics.catalogue; sys.exit('keras' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
