"""Answers worked out on paper, and the methods' axioms."""

import itertools

import numpy as np
import pytest
from explain.builders import (
    assert_same,
    chain,
    linear,
    outputs,
    pictures,
    plain_occlusion,
    small,
    with_kernels,
)
from keras import layers
from scipy.ndimage import gaussian_filter

from heatcheck import explain
from heatcheck.explainers.surrogates import shapley_values

WEIGHTS = np.random.default_rng(1).normal(size=(4, 6, 2, 3)).astype(np.float32)
IMAGE = pictures(1, (4, 6, 2))
BLOCKS = np.kron([[0, 1, 2], [3, 4, 5]], np.ones((2, 2), int))


@pytest.mark.parametrize("method", ["saliency", "smoothgrad"])
def test_the_saliency_of_a_linear_model_is_its_absolute_weights(method):
    assert_same(explain(linear(WEIGHTS), IMAGE, method, 1)[0], np.abs(WEIGHTS[..., 1]).sum(axis=-1), 1e-5)


@pytest.mark.parametrize(
    ("baseline", "mean"),
    [
        (0.25, 0.25),
        ([0.1, 0.9], np.array([0.1, 0.9])),
        (IMAGE[0, ::-1], IMAGE[0, ::-1]),
        (pictures(3, (4, 6, 2), 2), pictures(3, (4, 6, 2), 2).mean(axis=0)),
        ("blur", gaussian_filter(IMAGE[0], (0.3, 0.3, 0))),
    ],
)
def test_a_linear_model_credits_weight_times_change(baseline, mean):
    model, credit = linear(WEIGHTS, "softmax"), (WEIGHTS[..., 2] * (IMAGE[0] - mean)).sum(axis=-1)
    for method, options in [("integrated_gradients", {}), ("deeplift", {}), ("occlusion", {"patch": 1})]:
        assert_same(explain(model, IMAGE, method, 2, baseline=baseline, **options)[0], credit)
    by_block = np.bincount(BLOCKS.ravel(), credit.ravel())[BLOCKS]
    for method, options in [("shap", {"samples": 30}), ("lime", {"samples": 40, "penalty": 1e-6})]:
        assert_same(
            explain(model, IMAGE, method, 2, baseline=baseline, segments=BLOCKS, **options)[0], by_block
        )


def test_lasso_leaves_idle_superpixels_at_exactly_zero():
    model = linear(np.abs(WEIGHTS) * (BLOCKS == 4)[..., None, None])
    heatmap = explain(model, IMAGE, "lime", 0, segments=BLOCKS, surrogate="lasso")[0]
    np.testing.assert_array_equal(heatmap > 0, BLOCKS == 4)
    assert not heatmap[BLOCKS != 4].any()


def test_class_activation_maps():
    """The features are the pixels. Channel 0 has gradients 1, 3, and channel 1 has 1, -2."""
    stack = [layers.Conv2D(2, 1), layers.Flatten(), layers.Dense(1)]
    model = with_kernels(chain(stack, (1, 2, 2)), np.eye(2), [1, 1, 3, -2])
    image = np.array([[[[1, 6], [2, 2]]]])
    assert_same(explain(model, image, "gradcam", 1), [[[max(2 * 1 - 0.5 * 6, 0), 2 * 2 - 0.5 * 2]]])
    assert_same(explain(model, image, "layercam", 1), [[[1 * 1 + 1 * 6, 3 * 2]]])
    first, second = (1 / 5 + 3 / 11) / (1 / 5 + 1 / 11), (1 / 10) / (1 / 10 - 1 / 14)
    assert_same(explain(model, image, "gradcam_pp", 1), [[[first + 6 * second, 2 * first + 2 * second]]])


def test_guided_backpropagation_drops_negative_gradients():
    """The logit is 3 relu(x) - relu(2x). At x = 2 Grad-CAM is 3 * 2 - 4, and the guided gradient 3, not 1."""
    stack = [layers.Conv2D(2, 1, activation="relu"), layers.GlobalAveragePooling2D(), layers.Dense(1)]
    model = with_kernels(chain(stack, (1, 2, 1)), [1, 2], [6, -2])
    assert_same(explain(model, np.array([[[[2], [-1]]]]), "guided_gradcam", 1), [[[2 * 3, 0]]])


def test_a_saturated_unit_has_no_gradient_but_is_credited():
    """The logit is -relu(1 - a - b), which rises by 1 from (0, 0) to (1, 3)."""
    stack = [layers.Flatten(), layers.Dense(1, "relu", bias_initializer="ones"), layers.Dense(1)]
    model, image = with_kernels(chain(stack, (1, 2, 1)), [-1, -1], [-1]), np.array([[[[1], [3]]]])
    assert not explain(model, image, "saliency", 1).any()
    assert_same(explain(model, image, "deeplift", 1), [[[0.25, 0.75]]], 1e-5)
    assert_same(explain(model, image, "integrated_gradients", 1, steps=400), [[[0.25, 0.75]]], 1e-2)


def test_occlusion_averages_and_ends_flush_with_the_edge():
    """Patches of 3 start at columns 0, 2 and 3, and drop 3 rows of 1+2+3, 3+4+5 and 4+5+6."""
    model = linear(np.tile(np.arange(1.0, 7), (3, 1))[..., None, None])
    heatmap = explain(model, np.ones((1, 3, 6, 1)), "occlusion", 1, patch=3, stride=2)[0]
    assert_same(heatmap, np.tile([18, 18, 27, 40.5, 40.5, 45], (3, 1)), 1e-5)


def test_occlusion_by_shares_of_the_side():
    model, images = small(shape=(20, 20, 3)), pictures(1, (20, 20, 3))
    heatmap = explain(model, images, "occlusion", 0, patch=0.3, stride=0.2)[0]
    assert_same(heatmap, plain_occlusion(model, images[0], 0, 6, 4, 0.0))


def test_integrated_gradients_converge_to_the_logit_difference():
    model, images = small(), pictures()
    rise = outputs(model, images)[:, 0] - outputs(model, images * 0)[:, 0]
    assert_same(explain(model, images, "integrated_gradients", 0, steps=128).sum(axis=(1, 2)), rise, 5e-3)


@pytest.mark.parametrize("players", [1, 2, 5, 6])
def test_shap_equals_the_mean_gain_over_all_orders(players):
    model, (image,) = small(), pictures(1)
    labels = np.arange(144).reshape(12, 12) * players // 144
    subsets = [s for size in range(players + 1) for s in itertools.combinations(range(players), size)]
    logits = outputs(model, [image * np.isin(labels, subset)[..., None] for subset in subsets])[:, 1]
    value = dict(zip(map(frozenset, subsets), logits, strict=True))
    orders = list(itertools.permutations(range(players)))
    exact = np.zeros(players)
    for order, place in itertools.product(orders, range(players)):
        exact[order[place]] += value[frozenset(order[: place + 1])] - value[frozenset(order[:place])]
    assert_same(explain(model, image[None], "shap", 1, segments=labels)[0], exact[labels] / len(orders))


def test_sampled_shapley_values_approach_the_exact_ones():
    """Each team pays out only when whole, so its members share the prize equally."""
    rng = np.random.default_rng(0)
    teams = np.array([rng.permutation(20) < size for size in (1, 2, 3, 3, 4, 5, 7)])

    def prizes(kept):
        return (kept.astype(int) @ teams.T == teams.sum(axis=1)).sum(axis=1, keepdims=True).astype(float)

    exact = (teams / teams.sum(axis=1, keepdims=True)).sum(axis=0)
    few, many = (shapley_values(prizes, 20, samples, seed=0)[0] for samples in (200, 20_000))
    assert few.sum() == pytest.approx(7)
    assert np.abs(many - exact).max() < min(0.03, np.abs(few - exact).max() / 3)
