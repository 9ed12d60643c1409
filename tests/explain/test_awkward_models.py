"""Models and inputs that break other libraries. Most must give the maps of a plain twin."""

import functools

import keras
import numpy as np
import pytest
from explain.builders import (
    CAMS,
    MODEL_METHODS,
    assert_same,
    chain,
    head_layers,
    outputs,
    pictures,
    quick,
    seeded,
    small,
    trunk_layers,
)
from keras import layers, ops
from scipy.special import expit

from heatcheck import explain, score
from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier

plain = functools.cache(small)


def assert_explained_alike(model, twin, images=None, methods=MODEL_METHODS, share=1e-3, target=1):
    images = pictures() if images is None else images
    for method in methods:
        maps = quick(model, images, method, target=target)
        assert maps.dtype == np.float32 and maps.shape == images.shape[:3]
        assert_same(maps, quick(twin, images, method, target=target), share)


def like_plain(model):
    model.set_weights(plain().get_weights())
    return model


def nested():
    first, *rest = trunk_layers()
    inner = keras.Sequential([first, chain(rest, (12, 12, 5), name="deep.er")], name="efficientnetv2-b0.1")
    return like_plain(chain([chain([inner], name="backbone"), *head_layers(activation="softmax")]))


def test_a_nested_backbone():
    model = nested()
    assert_explained_alike(model, plain())
    for name in ("first", "efficientnetv2-b0.1/first", "backbone/efficientnetv2-b0.1/first"):
        assert_same(explain(model, pictures(), layer=name), explain(plain(), pictures(), layer="first"))
    assert_same(explain(model, pictures(), layer="backbone"), explain(plain(), pictures(), layer="last"))


def test_an_ambiguous_or_flat_layer_is_refused():
    halves = [keras.Sequential([layers.Conv2D(2, 3, name="conv")], name=name) for name in "ab"]
    model = chain([*halves, layers.Flatten(name="flat"), layers.Dense(2)])
    with pytest.raises(InputError, match="a/conv, b/conv"):
        explain(model, pictures(), layer="conv")
    with pytest.raises(InputError, match="'flat' does not give"):
        explain(model, pictures(), layer="flat")


def test_a_sequential_model_fresh_from_its_file(tmp_path):
    model = keras.Sequential([keras.Input((12, 12, 3)), *trunk_layers(), *head_layers(activation="softmax")])
    like_plain(model).save(tmp_path / "model.keras")
    assert_explained_alike(keras.saving.load_model(tmp_path / "model.keras"), plain())


@pytest.mark.parametrize(
    "head",
    [
        lambda: head_layers(activation="softmax"),
        lambda: head_layers(activation="sigmoid"),
        lambda: [*head_layers(), layers.Softmax()],
        lambda: [*head_layers(), layers.Activation("sigmoid"), layers.Dropout(0.1), layers.Flatten()],
        lambda: [*head_layers(), ops.softmax],
    ],
)
def test_a_saturated_activation_is_seen_through_and_left_in_place(head):
    model = like_plain(chain([*trunk_layers(), *head()]))
    model.weights[-1].assign([0, 200, 0])
    before = model.to_json()
    assert (outputs(model, pictures())[:, 1] == 1).all()
    assert_explained_alike(model, plain(), share=5e-3)
    assert model.to_json() == before and (outputs(model, pictures())[:, 1] == 1).all()


def test_one_sigmoid_unit():
    model, images = small(1, "sigmoid"), pictures()
    model.weights[-1].assign_sub([Classifier(model).logits(images)[:, 1].mean()])
    positive = outputs(model, images)
    assert_same(Classifier(model).probabilities(images), np.hstack([1 - positive, positive]), 1e-5)
    sides = (positive[:, 0] > 0.5).astype(int)
    assert set(sides) == {0, 1} and not Classifier(model).multi_label
    for method in MODEL_METHODS:
        assert_same(quick(model, images, method), quick(model, images, method, target=sides))
    for method in ("integrated_gradients", "deeplift", "occlusion", "lime", "shap"):
        assert_same(quick(model, images, method, target=0), -quick(model, images, method, target=1))


def test_several_findings_each_have_their_own_probability():
    classifier, images = Classifier(small(activation="sigmoid")), pictures()
    assert classifier.multi_label
    assert_same(classifier.probabilities(images), expit(outputs(plain(), images)), 1e-5)
    with pytest.raises(InputError, match="give target="):
        explain(classifier, images)
    with pytest.raises(InputError, match="give target="):
        score(classifier, images, images[..., 0])


def test_bare_logits_need_an_activation_only_for_probabilities():
    images = pictures()
    maps = explain(plain(), images, "deeplift", 1)
    assert Classifier(plain()).activation is None
    assert score(plain(), images, maps, ["completeness_gap"], target=1).max().item() < 1e-4
    with pytest.raises(InputError, match="activation='softmax'"):
        score(plain(), images, maps, target=1)
    for activation in ("softmax", "sigmoid"):
        stated = score(plain(), images, maps, target=1, activation=activation)
        assert_same(stated, score(small(activation=activation), images, maps, target=1).to_numpy())


def test_one_channel_not_square_and_of_open_size():
    model = small(shape=(None, None, 1))
    for shape in ((9, 14, 1), (16, 11, 1)):
        assert_explained_alike(model, small(shape=shape), pictures(2, shape))


@pytest.mark.parametrize("policy", ["mixed_float16", "mixed_bfloat16"])
def test_mixed_precision(policy):
    stack = [*trunk_layers(dtype=policy), *head_layers(dtype=policy), layers.Activation("softmax")]
    assert_explained_alike(like_plain(chain(stack)), plain())


def test_bytes_are_scaled_by_the_model_alone():
    model = like_plain(chain([layers.Rescaling(1 / 255), *trunk_layers(), *head_layers()], dtype="uint8"))
    images = (pictures() * 255).astype(np.uint8)
    for method in MODEL_METHODS:
        per_unit = 255 if method in ("saliency", "smoothgrad", "guided_gradcam") else 1
        assert_same(per_unit * quick(model, images, method), quick(plain(), images / 255, method))


def test_random_layers_run_in_inference_mode():
    augment = keras.Sequential([layers.RandomFlip(), layers.RandomRotation(0.3), layers.GaussianNoise(1.0)])
    always_on = functools.partial(layers.Dropout(0.5), training=True)
    assert_explained_alike(like_plain(chain([augment, *trunk_layers(), always_on, *head_layers()])), plain())


@pytest.mark.parametrize("method", CAMS)
def test_a_cam_that_is_negative_everywhere_is_empty(method):
    model = seeded(chain([*trunk_layers(), layers.GlobalAveragePooling2D(), layers.Dense(2, "softmax")]))
    model.weights[-2].assign(-np.ones((6, 2)))
    maps = explain(model, pictures(), method)
    np.testing.assert_array_equal(maps, 0)
    scores = score(model, pictures(), maps, ["empty", "iou", "deletion"], np.ones_like(maps))
    assert (scores["empty"] == 1).all() and (scores.iou == 0).all() and scores.deletion.notna().all()


def test_deeplift_is_complete_through_a_modern_block():
    images = keras.Input((12, 12, 3))
    x = layers.ReLU(6.0)(layers.BatchNormalization()(layers.Conv2D(6, 3)(layers.Rescaling(9.0)(images))))
    y = layers.DepthwiseConv2D(3, padding="same", activation="swish")(x)
    gate = layers.Conv2D(6, 1, activation="sigmoid")(layers.GlobalAveragePooling2D(keepdims=True)(y))
    x = layers.MaxPooling2D(3, 2, "same")(layers.Add()([x, layers.Multiply()([y, gate])]))
    model = seeded(keras.Model(images, layers.Dense(3)(layers.GlobalMaxPooling2D()(x))))
    baselines = pictures(5, seed=1)
    maps = explain(model, pictures(), "deeplift", 2, baseline=baselines, batch_size=2)
    rise = outputs(model, pictures())[:, 2] - outputs(model, baselines)[:, 2].mean()
    assert_same(maps.sum(axis=(1, 2)), rise)


class Subclassed(keras.Model):
    def __init__(self, activation):
        super().__init__()
        self.stack = [*trunk_layers(), *head_layers(activation=activation)]

    def call(self, x):
        for layer in self.stack:
            x = layer(x)
        return x


class Hidden(Subclassed):
    """Its code runs on real tensors only, as that of a model written with backend operations does."""

    def call(self, x):
        if isinstance(x, keras.KerasTensor):
            raise ValueError("A KerasTensor cannot be used here")
        return super().call(x)


def built(kind, activation):
    model = kind(activation)
    model(pictures())
    return like_plain(model)


def test_a_subclassed_model():
    model = built(Subclassed, "softmax")
    assert Classifier(model).activation == "softmax"
    assert_explained_alike(model, plain())


@pytest.mark.parametrize("activation", [None, "sigmoid", "softmax"])
def test_a_model_that_hides_its_layers(activation):
    model = built(Hidden, activation)
    assert Classifier(model).activation == activation
    if activation:
        assert_same(Classifier(model).probabilities(pictures()), outputs(model, pictures()), 1e-5)
    if activation != "softmax" or keras.backend.backend() == "tensorflow":
        assert_explained_alike(
            model, plain(), methods=[m for m in MODEL_METHODS if m not in [*CAMS, "deeplift"]]
        )
    with pytest.raises(InputError, match="needs an inner layer"):
        explain(model, pictures(), "gradcam", 0)


class Doubled(layers.Conv2D):
    def call(self, x):
        return 2 * super().call(x)


def test_an_unknown_layer_runs_as_written_and_deeplift_names_it():
    stack = [Doubled(5, 3, padding="same", name="odd"), *trunk_layers()[1:], *head_layers()]
    model = like_plain(chain(stack))
    for variable in model.get_layer("odd").weights:
        variable.assign(variable / 2)
    assert_explained_alike(model, plain(), methods=[m for m in MODEL_METHODS if m != "deeplift"])
    with pytest.raises(InputError, match=r"'odd' \(Doubled\)"):
        explain(model, pictures(), "deeplift")


def test_several_inputs_or_outputs_are_refused():
    a, b = keras.Input((12, 12, 3)), keras.Input((12, 12, 3))
    with pytest.raises(InputError, match="2 inputs"):
        explain(keras.Model([a, b], small()(a + b)), pictures())
    with pytest.raises(InputError, match="2 outputs"):
        explain(keras.Model(a, [small()(a), small()(a)]), pictures())
    with pytest.raises(InputError, match=r"output has shape \(5, 5, 6\)"):
        explain(chain(trunk_layers()), pictures())


@pytest.mark.parametrize(
    ("images", "target", "message"),
    [
        (pictures() * [[[[1]]], [[[np.nan]]]], 0, "Image 1 has NaN"),
        (pictures()[0], 0, r"shape \(N, H, W, C\)"),
        (pictures(2, (12, 12, 1)), 0, r"takes images of shape \(12, 12, 3\)"),
        (pictures(), 3, "target 3 is out of range"),
        (pictures(), -1, "target -1 is out of range"),
        (pictures(), np.eye(3)[:2], "class index"),
    ],
)
def test_wrong_images_and_targets_are_refused(images, target, message):
    with pytest.raises(InputError, match=message):
        explain(plain(), images, target=target)


@pytest.mark.skipif(keras.backend.backend() != "tensorflow", reason="only TensorFlow's graph shows it")
def test_a_sigmoid_inside_a_lambda():
    model = like_plain(chain([*trunk_layers(), *head_layers(), layers.Lambda(ops.sigmoid)]))
    assert Classifier(model).multi_label
    assert_same(Classifier(model).logits(pictures()), outputs(plain(), pictures()), 1e-5)
