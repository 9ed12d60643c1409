import keras
import numpy as np
import pytest
from keras import layers

from heatcheck import explain
from heatcheck.models.published import TRUNKS, extra_stage
from heatcheck.study.models import Trunk


def trunk(name, size, channels=3, width=1.0):
    keras.utils.set_random_seed(0)
    pixels = keras.Input((size, size, channels))
    return keras.Model(pixels, TRUNKS[name](pixels, width))


def trainable(model):
    return sum(np.prod(weight.shape) for weight in model.trainable_weights)


def noise(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


def run(model, x, training=False):
    return keras.ops.convert_to_numpy(model(x, training=training))


def momenta(model):
    return {x.get_config()["momentum"] for x in model.layers if isinstance(x, layers.BatchNormalization)}


def test_resnet60_has_the_published_maps_and_parameters():
    body = trunk("resnet60", 224)
    ends = ["stem_pool", "stage2_block3_out", "stage3_block4_out", "stage4_block6_out", "stage5_block3_out"]
    assert [body.get_layer(name).output.shape[1] for name in ends] == [55, 55, 28, 14, 7]
    assert body.output_shape == (None, 4, 4, 4096)
    assert body.get_layer("stage6_block1_conv1").strides == (2, 2)
    x = layers.Flatten()(layers.AveragePooling2D(2)(body.output))
    model = keras.Model(body.input, layers.Dense(1)(layers.Dense(128)(layers.Dense(256)(x))))
    assert (trainable(model), model.count_params()) == (87_598_593, 87_696_769)


# With a 1000-way layer on the pooled map: the counts of Caffe's bvlc_googlenet and timm's inception_v4.
@pytest.mark.parametrize(
    ("name", "size", "shape", "count"),
    [("googlenet", 224, (7, 7, 1024), 6_998_552), ("inception_v4", 299, (8, 8, 1536), 42_679_816)],
)
def test_inceptions_have_the_published_maps_and_parameters(name, size, shape, count):
    model = trunk(name, size)
    assert model.output_shape[1:] == shape
    assert trainable(model) + 1000 * (shape[-1] + 1) == count
    assert momenta(model) == {0.9}


@pytest.mark.parametrize(
    ("name", "size", "channels"), [("resnet60", 69, 256), ("googlenet", 64, 64), ("inception_v4", 107, 96)]
)
def test_a_narrow_trunk_is_explained(name, size, channels):
    body = trunk(name, size, 1, 1 / 16)
    assert body.output_shape == (None, 2, 2, channels)
    model = keras.Model(body.input, layers.Dense(2)(layers.GlobalAveragePooling2D()(body.output)))
    for layer in model.layers:  # Fitted statistics keep the image's signal alive through all the layers.
        if isinstance(layer, layers.BatchNormalization):
            layer.momentum = 0.0
    images = noise(16, size, size, 1) * np.linspace(1, 0, 16, dtype=np.float32)[:, None, None, None]
    logits = run(model, images, training=True)
    gain = logits[0] - logits[-1]
    assert explain(model, images[:1], "deeplift", target=0).sum() == pytest.approx(gain[0], abs=0.02)
    coarse = run(body, images[:1]) @ model.layers[-1].get_weights()[0][:, :1] / 4
    sign = np.sign(coarse.sum())
    model.layers[-1].kernel.assign(sign * model.layers[-1].kernel)  # So that ReLU leaves a map to compare.
    cam = keras.ops.convert_to_numpy(keras.ops.image.resize(np.maximum(sign * coarse, 0), (size, size)))
    np.testing.assert_allclose(explain(model, images[:1], "gradcam", target=0), cam[..., 0], atol=1e-3)


def test_inception_v4_is_built_from_its_smallest_side_and_no_less():
    size = Trunk(architecture="inception_v4").smallest
    assert trunk("inception_v4", size, 1, 1 / 16).output_shape[1:3] == (1, 1)
    with pytest.raises(ValueError, match="output size"):
        trunk("inception_v4", size - 1, 1, 1 / 16)


def test_a_trunk_follows_the_dtype_policy_and_loads_in_safe_mode(tmp_path):
    keras.config.set_dtype_policy("mixed_bfloat16")
    try:
        model = trunk("googlenet", 32, 1, 1 / 16)
    finally:
        keras.config.set_dtype_policy("float32")
    assert model.output.dtype == "bfloat16"
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras", safe_mode=True)
    assert np.array_equal(run(loaded, noise(1, 32, 32, 1)), run(model, noise(1, 32, 32, 1)))


def test_efficientnet_sees_the_pixels_at_full_size():
    model, images = trunk("efficientnet_b0", 32, 1), noise(2, 32, 32, 1)
    seen = run(keras.Model(model.input, model.get_layer("stem_conv_pad").input), images)
    np.testing.assert_allclose(seen, images, atol=1e-5)
    assert momenta(model) == {0.9}


def test_a_signal_crosses_an_untrained_vgg():
    assert 0.1 < run(trunk("vgg19", 32, 1), noise(2, 32, 32, 1)).std() < 10


@pytest.mark.parametrize("training", [False, True])
def test_the_extra_stage_keeps_the_size_of_features(training):
    features, values = keras.Input((7, 7, 128)), np.maximum(2 * noise(8, 7, 7, 128), 0)
    maps = run(keras.Model(features, extra_stage(features, 1 / 16)), values, training)
    assert maps.shape == (8, 4, 4, 256)
    assert np.mean(maps**2) == pytest.approx(np.mean(values**2), rel=0.4)
