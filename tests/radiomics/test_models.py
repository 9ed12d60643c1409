"""Networks that see only texture: their input, their attributions, and the way back to pixels."""

import os
import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from explain.builders import seeded
from keras import layers, ops
from PIL import Image
from scipy import ndimage
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from typer.testing import CliRunner

import heatcheck
from heatcheck import backend
from heatcheck.cli import app
from heatcheck.data.phantom.textures import texture
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.errors import InputError
from heatcheck.explainers import attribute, explain_classes
from heatcheck.metrics.direct import score_cells
from heatcheck.models.classifier import Classifier
from heatcheck.models.storage import save
from heatcheck.models.texture import TextureClassifier
from heatcheck.models.texture_layers import standardiser, texture_input
from heatcheck.radiomics import features, quantise
from heatcheck.radiomics.arrays import Arrays
from heatcheck.radiomics.cells import Cells
from heatcheck.radiomics.encoding import encoder_for
from heatcheck.radiomics.mapping import Attribution
from heatcheck.study.methods import CONTROLS
from heatcheck.study.texture import Texture

SIZE, LEVELS = 48, 16


def phantoms(label, seeds):
    drawn = [texture(label, size=SIZE, seed=seed) for seed in seeds]
    return np.stack([one.image for one in drawn])[..., None], np.stack([one.lesion_mask for one in drawn])


TRAINING = np.concatenate([phantoms("plain", range(60))[0], phantoms("patch", range(60, 120))[0]])
BASELINES, (IMAGES, PATCHES) = TRAINING[::40], phantoms("patch", range(200, 212))


def with_baselines(model, encoder):
    return TextureClassifier(model, encoder, [encoder.cells(image) for image in BASELINES])


@pytest.fixture(scope="module")
def on_features():
    """Logistic regression that has learnt the patch, as a network with one ReLU for each class."""
    encoder = encoder_for(Texture(form="features", levels=LEVELS), SIZE)
    cells, raw = texture_input(encoder)
    cached = keras.Model(cells, raw).predict_on_batch(encoder(TRAINING))
    scaling, hidden, last = standardiser(cached), layers.Dense(2, "relu"), layers.Dense(2, "softmax")
    model = keras.Model(cells, last(hidden(scaling(raw))))
    fitted = LogisticRegression(C=0.1).fit(ops.convert_to_numpy(scaling(cached)), np.arange(120) >= 60)
    hidden.set_weights([fitted.coef_.T * [-1, 1], fitted.intercept_ * [-1, 1] + 1])
    last.set_weights([np.eye(2), np.zeros(2)])
    return with_baselines(model, encoder)


@pytest.fixture(scope="module")
def on_matrices():
    encoder = encoder_for(Texture(form="matrices", levels=LEVELS, distances=(1, 2)), SIZE)
    cells, x = texture_input(encoder)
    x = layers.MaxPooling2D()(layers.Conv2D(4, 3, 2, activation="relu")(x))
    return with_baselines(
        seeded(keras.Model(cells, layers.Dense(2, "softmax")(layers.Flatten()(x)))), encoder
    )


@pytest.fixture(params=["on_features", "on_matrices"])
def classifier(request):
    return request.getfixturevalue(request.param)


def test_the_layer_has_the_values_and_the_finite_differences_of_the_plain_features():
    rng, side = np.random.default_rng(0), 12
    smooth = ndimage.gaussian_filter(rng.random((side, side)), 0.7)
    one_pixel = np.zeros((side, side))
    one_pixel[3, 4] = 0.7
    images = np.stack([smooth * (rng.random((side, side)) > 0.1), np.full((side, side), 0.7), one_pixel])
    encoder = encoder_for(Texture(levels=9, distances=(1, 2), threshold=1), side)
    packed, layer = encoder(np.r_[images, images[:1] * 0][..., None]), keras.Model(*texture_input(encoder))
    found, pull_back = backend.vjp(layer, ops.convert_to_tensor(packed))
    for levels, row in zip(quantise(images, 9), ops.convert_to_numpy(found), strict=False):
        expected = features(levels, levels > 0, 9, distances=(1, 2), threshold=1)
        np.testing.assert_allclose(row, list(expected.values()), rtol=2e-4, atol=1e-5)

    def exact(values):
        return encoder.packing.features(Arrays(), values, packed[:1].astype(float))[0]

    weights = (rng.normal(size=64) / exact(packed[:1, 0])).astype(np.float32)
    gradient = ops.convert_to_numpy(pull_back(ops.convert_to_tensor(np.tile(weights, (4, 1)))))
    assert np.isfinite(gradient).all() and np.isfinite(found).all() and not gradient[:, 1:].any()
    occupied = np.flatnonzero(packed[0, 0])
    nudges = np.eye(packed.shape[-1])[occupied] * 1e-5
    slopes = [
        (exact(packed[:1, 0] + nudge) - exact(packed[:1, 0] - nudge)) @ weights / 2e-5 for nudge in nudges
    ]
    np.testing.assert_allclose(gradient[0, 0, occupied], slopes, rtol=2e-3, atol=2e-4)


@pytest.mark.parametrize(
    ("method", "options", "share"), [("deeplift", {}, 1e-3), ("integrated_gradients", {"steps": 96}, 0.02)]
)
def test_pixels_plus_residual_sum_to_the_logit_difference(classifier, method, options, share):
    # The darker image lacks levels that the baselines have, and has levels that they lack.
    images = np.stack([IMAGES[0], IMAGES[1] * 0.8])
    rise = classifier.logits(images)[:, 1] - classifier.logits(BASELINES)[:, 1].mean()
    maps = heatcheck.explain(classifier, images, method, 1, **options)
    residuals = [one.residual for one in attribute(classifier, images, method, 1, **options)]
    np.testing.assert_allclose(maps.sum(axis=(1, 2)) + residuals, rise, rtol=share, atol=share / 2)
    assert not maps[images[..., 0] == 0].any()
    gaps = heatcheck.score(classifier, images, maps, "completeness_gap", target=1).completeness_gap
    np.testing.assert_allclose(gaps, np.abs(maps.sum(axis=(1, 2)) - rise), atol=1e-3)


def test_baselines_may_be_given_as_images(classifier):
    (found,) = attribute(classifier, IMAGES[:1], "deeplift", 1, baseline=IMAGES[1])
    assert found.total == pytest.approx(-np.diff(classifier.logits(IMAGES[:2])[:, 1])[0], abs=1e-3)
    assert not heatcheck.explain(classifier, IMAGES[:1], "deeplift", baseline=IMAGES[0]).any()


@pytest.mark.parametrize("method", ["integrated_gradients", "deeplift"])
def test_the_map_finds_a_patch_of_texture_better_than_the_controls(on_features, method):
    assert (on_features.logits(IMAGES).argmax(axis=1) == 1).mean() > 0.9

    def inside(name):
        maps = heatcheck.explain(on_features, IMAGES, name, 1)
        return heatcheck.score(on_features, IMAGES, maps, "share_inside", PATCHES).share_inside

    best_control = np.max([inside(control) for control in CONTROLS], axis=0)
    assert (inside(method) > best_control).all()


def test_gradcam_is_that_of_the_plain_network_on_the_matrices(on_matrices):
    (found,) = attribute(on_matrices, IMAGES[:1], "gradcam", 1)
    (plain,) = heatcheck.explain(on_matrices.model, on_matrices.encoder(IMAGES[:1]), "gradcam", 1)
    assert plain.any()
    np.testing.assert_allclose(found.cells.values.reshape(32, 32, 6).sum(axis=-1), plain, rtol=1e-5)
    both = explain_classes(on_matrices, IMAGES[:1], "gradcam", mapping="whole")
    np.testing.assert_allclose(both[0, 1], found.pixels("whole"), atol=1e-5)


def test_occlusion_and_deletion_recompute_the_matrices(classifier):
    def plain(images):
        return np.log(ops.convert_to_numpy(classifier.model(classifier.encoder(images))))

    image, covered = IMAGES[:1], IMAGES[:1].copy()
    covered[:, :24, :24] = 0
    drops = explain_classes(classifier, image, "occlusion", patch=24, stride=24)[0, :, 0, 0]
    assert np.diff(drops) == pytest.approx(np.diff(plain(image) - plain(covered))[0], rel=1e-3, abs=1e-3)
    scores = heatcheck.score(classifier, image, covered[..., 0] > 0, "average_drop", target=1)
    whole, left = np.exp([plain(image)[0, 1], plain(covered)[0, 1]])
    assert scores.average_drop[0] == pytest.approx(max(0, 1 - left / whole), abs=1e-4)


def test_direct_scores_of_a_linear_model_are_known():
    encoder, rng = encoder_for(Texture(form="matrices", levels=4), SIZE), np.random.default_rng(0)
    cells = keras.Input(encoder.shape)
    model = keras.Model(cells, layers.Dense(1, "sigmoid")(layers.Flatten()(cells)))
    kernel = rng.normal(0, 1e-5, np.prod(encoder.shape))
    model.set_weights([kernel[:, None], np.zeros(1)])
    linear, image = with_baselines(model, encoder), IMAGES[0]
    own = encoder.cells(image)
    shares = kernel[own.keys] * own.values
    exact = Attribution(encoder, encoder.levels(image), Cells(own.keys, shares))
    scores = score_cells(linear, image, 1, exact, steps=1000)

    def confidence(logit):
        return softmax(np.stack([0 * logit, logit]), axis=0)[1]

    curve = confidence(shares.sum() - np.cumsum([0, *np.sort(shares)[::-1]]))
    assert scores["deletion"] == pytest.approx(np.trapezoid(curve, dx=1 / len(shares)), abs=1e-6)
    assert scores["deletion_correlation"] > 0.999
    faded = confidence(shares @ ((shares - shares.min()) / np.ptp(shares)))
    assert scores["increase_in_confidence"] == (faded > curve[0])
    blurred = ndimage.gaussian_filter(image, (0.05 * SIZE, 0.05 * SIZE, 0))
    (from_blur,) = attribute(linear, image[None], "deeplift", 1, baseline=blurred)
    inserted = score_cells(linear, image, 1, from_blur, ["insertion_correlation"], steps=20, seed=0)
    assert inserted["insertion_correlation"] > 0.99


def test_a_saved_model_takes_pixels_in_the_library_and_the_command(classifier, tmp_path):
    path, steps = tmp_path / "model.keras", Preprocessing(SIZE, SIZE, 3)
    save(classifier.model, path, ["plain", "patch"], steps, encoder=classifier.encoder, baselines=BASELINES)
    loaded = heatcheck.load(path)
    np.testing.assert_allclose(loaded.logits(steps.normalised(IMAGES)), classifier.logits(IMAGES), atol=1e-4)
    assert [one.values.tolist() for one in loaded.baselines] == [
        one.values.tolist() for one in classifier.baselines
    ]
    if classifier.encoder.settings.form == "features":
        Image.fromarray(np.uint8(IMAGES[0, ..., 0] * 255)).save(tmp_path / "one.png")
        arguments = [path, tmp_path / "one.png", "--method", "deeplift", "--out", tmp_path / "out"]
        result = CliRunner().invoke(app, ["explain", *map(str, arguments)])
        assert result.exit_code == 0, result.output
        expected = heatcheck.explain(classifier, steps(tmp_path / "one.png")[None], "deeplift")[0]
        np.testing.assert_allclose(np.load(*tmp_path.glob("out/maps/deeplift/*")), expected, atol=1e-5)
        assert pd.read_csv(tmp_path / "out/predictions.csv").predicted[0] == "patch"


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("gradcam", {}, "needs a convolution"),
        ("saliency", {}, "no gradient reaches its pixels"),
        ("layercam", {}, "no gradient reaches its pixels"),
        ("deeplift", {"mapping": "half"}, "'half'"),
        ("occlusion", {"mapping": "whole"}, "no option 'mapping'"),
        ("deeplift", {"baseline": 255}, r"pixels in \[0, 1\]"),
    ],
)
def test_what_a_texture_model_cannot_do_is_named(on_features, method, options, message):
    with pytest.raises(InputError, match=message):
        heatcheck.explain(on_features, IMAGES[:1], method, **options)


def test_a_model_without_baselines_or_of_pixels_or_with_another_encoder_says_so(on_matrices):
    model, encoder = on_matrices.model, on_matrices.encoder
    with pytest.raises(InputError, match="carries no baselines"):
        heatcheck.explain(TextureClassifier(model, encoder), IMAGES, "deeplift")
    with pytest.raises(InputError, match="only for a model of texture"):
        heatcheck.explain(Classifier(model), encoder(IMAGES), "deeplift", mapping="whole")
    with pytest.raises(InputError, match="its encoder makes"):
        TextureClassifier(model, encoder_for(Texture(), SIZE))


@pytest.mark.skipif(keras.backend.backend() == "jax", reason="the whole suite is running under JAX")
def test_the_same_answers_under_jax():
    chosen = f"{__file__}::test_pixels_plus_residual_sum_to_the_logit_difference"
    command = [sys.executable, "-m", "pytest", chosen, "-k", "on_features and deeplift"]
    result = subprocess.run(
        command, env=os.environ | {"KERAS_BACKEND": "jax"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-4000:]
