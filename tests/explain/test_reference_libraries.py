"""The default engine against tf-keras-vis, lime and shap, called directly and through the adapters."""

import keras
import numpy as np
import pytest
from explain.builders import assert_same, chain, head_layers, outputs, pictures, seeded, small, trunk_layers
from keras import layers

from heatcheck import explain

pytestmark = pytest.mark.skipif(
    keras.backend.backend() != "tensorflow", reason="the libraries need TensorFlow"
)
BLOCKS = np.kron(np.arange(16).reshape(4, 4), np.ones((3, 3), int))


@pytest.fixture(scope="module")
def model():
    return small()


@pytest.mark.parametrize("method", ["gradcam", "gradcam_pp", "layercam"])
def test_cams_equal_those_of_tf_keras_vis(model, method):
    from tf_keras_vis.gradcam import Gradcam
    from tf_keras_vis.gradcam_plus_plus import GradcamPlusPlus
    from tf_keras_vis.layercam import Layercam
    from tf_keras_vis.utils.scores import CategoricalScore

    images = pictures()
    visualiser = {"gradcam": Gradcam, "gradcam_pp": GradcamPlusPlus, "layercam": Layercam}[method](model)
    theirs = visualiser(CategoricalScore([1, 1]), images, "relu", False, normalize_cam=False)
    assert_same(
        explain(small(activation="softmax"), images, method, 1, layer="relu", engine="reference"), theirs
    )
    scale = np.exp(outputs(model, images)[:, 1, None, None]) if method == "gradcam_pp" else 1
    assert_same(scale * explain(model, images, method, 1, layer="relu"), theirs)


def test_the_adapter_reaches_a_nested_layer_that_a_shortcut_bypasses():
    images = keras.Input((12, 12, 3))
    block = keras.Model(
        images, images + layers.Conv2D(3, 3, padding="same", activation="relu", name="side")(images)
    )
    model = seeded(chain([block, *trunk_layers(), *head_layers()]))
    ours, theirs = (
        explain(model, pictures(), "layercam", layer="side", engine=e) for e in ("default", "reference")
    )
    assert_same(ours, theirs)


@pytest.mark.parametrize(
    ("method", "options", "share"),
    [
        ("saliency", {}, 1e-4),
        ("smoothgrad", {"samples": 200}, 0.1),
        ("lime", {"samples": 3000, "segments": BLOCKS}, 0.03),
        (
            "lime",
            {"samples": 3000, "segments": BLOCKS, "surrogate": "lasso", "baseline": "blur", "penalty": 1e-5},
            0.03,
        ),
        ("shap", {"samples": 3000, "segments": BLOCKS}, 0.03),
        ("shap", {"segments": BLOCKS // 2}, 1e-3),
    ],
)
def test_the_engines_agree(model, method, options, share):
    theirs = explain(model, pictures(1), method, engine="reference", **options)
    assert_same(explain(model, pictures(1), method, **options), theirs, share)
    np.testing.assert_array_equal(explain(model, pictures(1), method, engine="reference", **options), theirs)


def test_the_lime_adapter_gives_what_lime_gives_on_the_image_itself(model):
    from lime.lime_image import LimeImageExplainer

    (image,) = pictures(1)
    explanation = LimeImageExplainer(random_state=0).explain_instance(
        image,
        lambda batch: outputs(model, batch),
        [2],
        0,
        None,
        16,
        200,
        100,
        lambda _: BLOCKS,
        random_seed=0,
    )
    theirs = np.array([weight for _, weight in sorted(explanation.local_exp[2])])[BLOCKS]
    assert_same(
        explain(model, image[None], "lime", 2, segments=BLOCKS, samples=200, engine="reference")[0], theirs
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_deeplift_equals_deep_shap():
    from shap import DeepExplainer

    stack = [layers.Conv2D(4, 3, activation="relu"), layers.MaxPooling2D(), layers.Flatten()]
    model, baselines = seeded(chain([*stack, layers.Dense(5, "relu"), layers.Dense(2)])), pictures(4, seed=3)
    ours = explain(model, pictures(), "deeplift", 1, baseline=baselines)
    assert_same(ours, DeepExplainer(model, baselines).shap_values(pictures())[..., 1].sum(axis=-1))
