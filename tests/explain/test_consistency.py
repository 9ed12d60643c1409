"""Where a map lies against a mask's edge, and whether it survives another seed or an equivalent network."""

import keras
import numpy as np
import pytest
from keras import layers

import heatcheck
from heatcheck.metrics.localisation import localise
from heatcheck.models.classifier import Classifier
from heatcheck.models.twins import equivalent

IMAGES = np.random.default_rng(0).random((2, 16, 16, 1), np.float32)


@pytest.fixture(scope="module")
def model():
    keras.utils.set_random_seed(0)
    x = pixels = keras.Input((16, 16, 1))
    for _ in range(2):
        x = layers.MaxPooling2D()(
            layers.Conv2D(6, 3, padding="same", activation="relu", bias_initializer="random_normal")(x)
        )
    return keras.Model(pixels, layers.Dense(2, activation="softmax")(layers.Flatten()(x)))


def test_the_equivalent_network_has_other_weights_and_the_same_logits(model):
    classifier = Classifier(model)
    twin = equivalent(classifier, classifier.network(IMAGES), 0)
    np.testing.assert_allclose(twin.logits(IMAGES), classifier.logits(IMAGES), atol=1e-5)
    assert (
        sum(not np.allclose(a, b) for a, b in zip(model.get_weights(), twin.model.get_weights(), strict=True))
        == 5
    )


def test_gradients_are_invariant_and_noise_is_not_coherent(model):
    def scored(method):
        maps = heatcheck.explain(model, IMAGES, method)
        return (
            heatcheck.score(model, IMAGES, maps, ["invariance", "coherence"], method=method).mean().tolist()
        )

    assert scored("saliency") == pytest.approx([1, 1], abs=1e-3)
    assert scored("random") == pytest.approx([1, 0], abs=0.15)


def test_density_is_evidence_per_unit_area():
    mask, heatmap = np.zeros((100, 100), bool), np.zeros((100, 100))
    mask[:, :50], heatmap[:, 46:54], heatmap[:, 54:] = True, 6, 1  # the boundary is 4 px to either side
    scores, mean = localise(heatmap, mask, "otsu"), (8 * 6 + 46) / 100
    assert [scores[f"density_{zone}"] for zone in ("inside", "boundary", "outside")] == pytest.approx(
        [0, 6 / mean, 1 / mean]
    )
    assert scores["share_outside"] == pytest.approx(70 / 94)
