"""What every method promises."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest
from explain.builders import (
    MODEL_METHODS,
    UNFITTED_METHODS,
    assert_same,
    chain,
    outputs,
    pictures,
    quick,
    seeded,
    small,
)
from keras import layers

from heatcheck import backend, explain
from heatcheck.errors import InputError
from heatcheck.explainers import explain_classes, options_of
from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network


@pytest.fixture(scope="module")
def model():
    return small(activation="softmax")


@pytest.mark.parametrize("method", UNFITTED_METHODS)
def test_a_map_depends_on_its_own_image_and_target_alone(model, method):
    images, targets = pictures(3), [2, 0, 1]
    together = quick(model, images, method, target=targets)
    assert together.shape == (3, 12, 12) and together.dtype == np.float32
    apart = [quick(model, images[[i]], method, target=targets[i], batch_size=2)[0] for i in range(3)]
    assert_same(apart, together)
    np.testing.assert_array_equal(quick(model, images, method, target=targets), together)


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_the_default_target_is_the_predicted_class(method):
    model, images = small(), pictures(4)
    model.weights[-1].assign_sub(outputs(model, images).mean(axis=0))
    predicted = outputs(model, images).argmax(axis=1)
    assert len(set(predicted)) > 1
    assert_same(quick(model, images, method), quick(model, images, method, target=predicted))


@pytest.mark.parametrize("method", UNFITTED_METHODS)
def test_all_classes_at_once_equal_one_at_a_time(model, method):
    options = {"samples": 100} if "samples" in options_of(method) else {}
    each = [explain(model, pictures(), method, target, **options) for target in range(3)]
    assert_same(explain_classes(model, pictures(), method, **options), np.stack(each, axis=1))


@pytest.mark.parametrize("method", ["occlusion", "lime", "shap"])
def test_more_classes_cost_no_more_passes(model, method, monkeypatch):
    passes, logits_of = [], Network.logits_of
    monkeypatch.setattr(Network, "logits_of", lambda *args: passes.append(args[2]) or logits_of(*args))
    explain(model, pictures(1), method, target=0)
    for_one = sum(passes)
    explain_classes(model, pictures(1), method)
    assert sum(passes) == 2 * for_one > 0


@pytest.mark.parametrize("method", ["smoothgrad", "lime", "shap", "random"])
def test_the_seed_decides_a_sampled_map(model, method):
    first, again, other = (explain(model, pictures(1), method, seed=seed) for seed in (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


def test_controls(model):
    images = pictures()
    noise = explain(model, images, "random")
    assert abs(np.corrcoef(noise.reshape(2, -1))[0, 1]) < 0.3
    blob = explain(model, images, "center")[0]
    np.testing.assert_allclose(blob, blob[::-1, ::-1])
    assert blob[6, 6] == blob.max() and blob[0, 0] == blob.min()
    step = np.zeros((1, 12, 12, 3))
    step[:, :, 6:] = 1
    assert set(np.nonzero(explain(model, step, "edges")[0] > 1e-6)[1]) == {5, 6}


def test_repeated_calls_compile_nothing_and_notice_new_weights(monkeypatch):
    model, twin, images = small(), seeded(small(), seed=5), pictures()
    expected = {method: quick(twin, images, method) for method in MODEL_METHODS}
    for method in MODEL_METHODS:
        quick(model, images, method)
    monkeypatch.setattr(backend, "compile_function", lambda function: pytest.fail("compiled again"))
    monkeypatch.setattr(layers.ReLU, "call", lambda *args: pytest.fail("traced again"))
    model.set_weights(twin.get_weights())
    for method in MODEL_METHODS:
        assert_same(quick(model, images, method), expected[method], 1e-5)


def test_one_changed_statistic_and_a_changed_activation_are_noticed():
    model, images = small(), pictures()
    classifier = Classifier(model)
    before = classifier.logits(images)
    model.get_layer("norm").moving_mean.assign_add([0, 0, 0.5, 0, 0])
    assert not np.allclose(before, outputs(model, images))
    assert_same(classifier.logits(images), outputs(model, images), 1e-5)
    model.get_layer("last").activation = model.layers[-2].activation
    assert_same(classifier.logits(images), outputs(model, images), 1e-5)


@pytest.mark.parametrize("jit", [False, True])
def test_training_is_noticed(jit):
    model, images = small(), pictures()
    model.compile("sgd", "mse", jit_compile=jit)
    for _ in range(2):
        before = Classifier(model).logits(images)
        model.fit(images, before + 5, verbose=0)
        assert not np.allclose(before, outputs(model, images), atol=1e-2)
        assert_same(Classifier(model).logits(images), outputs(model, images), 1e-5)


def test_an_explained_model_can_be_freed():
    model = small()
    explain(model, pictures(), "gradcam")
    alive = weakref.ref(model), weakref.ref(Classifier(model).network(pictures()))
    del model
    for _ in range(3):
        gc.collect()
    assert [reference() for reference in alive] == [None, None]


@pytest.mark.parametrize(
    ("method", "side", "options"),
    [
        ("lime", 1024, {"samples": 1000, "segments": np.arange(1024**2).reshape(1024, 1024) // 2**16}),
        ("shap", 256, {"samples": 1000, "segments": 16}),
        ("occlusion", 256, {"patch": 8, "stride": 8}),
        ("smoothgrad", 256, {"samples": 200}),
        ("integrated_gradients", 256, {"steps": 200}),
        ("deeplift", 256, {"baseline": pictures(100, (256, 256, 1))}),
    ],
)
def test_memory_is_set_by_the_batch(method, side, options):
    stack = [
        layers.Conv2D(2, 8, strides=8, activation="relu"),
        layers.GlobalAveragePooling2D(),
        layers.Dense(2),
    ]
    model, images = seeded(chain(stack, (side, side, 1))), pictures(1, (side, side, 1))
    explain(model, images, "deeplift" if method == "deeplift" else "saliency", batch_size=2)
    tracemalloc.start()
    explain(model, images, method, batch_size=2, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40 * images.nbytes


def test_no_images_give_no_maps(model):
    assert explain(model, pictures(0), "lime").shape == (0, 12, 12)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("gradcum", {}, "Unknown method 'gradcum'"),
        ("gradcam", {"samples": 3}, "no option 'samples'; it takes layer"),
        ("gradcam", {"layer": "lost"}, "No layer 'lost'.*last"),
        ("gradcam", {"engine": "quick"}, "'quick'"),
        ("gradcam", {"batch_size": 0}, "batch_size"),
        ("gradcam", {"activation": "sigmoid"}, "ends in softmax"),
        ("gradcam", {"seed": -1}, "seed"),
        ("occlusion", {"engine": "reference"}, "no reference engine"),
        ("occlusion", {"patch": 13}, "side of 12"),
        ("occlusion", {"patch": 2.5}, "patch must be"),
        ("occlusion", {"patch": 2, "stride": 3}, "gaps"),
        ("occlusion", {"baseline": "noise"}, "'noise'"),
        ("deeplift", {"baseline": np.zeros((5, 5, 3))}, r"shape \(5, 5, 3\)"),
        ("deeplift", {"baseline": np.nan}, "NaN"),
        ("integrated_gradients", {"steps": 0}, "steps"),
        ("smoothgrad", {"noise": -1}, "noise"),
        ("lime", {"segments": np.zeros((3, 3), int)}, "label image"),
        ("lime", {"surrogate": "tree"}, "'tree'"),
        ("shap", {"samples": 10}, "needs at least"),
    ],
)
def test_a_wrong_option_is_named(model, method, options, message):
    with pytest.raises(InputError, match=message):
        explain(model, pictures(), method, **options)
