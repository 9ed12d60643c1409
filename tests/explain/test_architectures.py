"""Every method on the graphs that people use."""

import keras
import numpy as np
import pytest
from explain.builders import MODEL_METHODS, assert_same, outputs, pictures, plain_occlusion, quick, seeded

from heatcheck import explain
from heatcheck.explainers import explain_classes
from heatcheck.models.classifier import Classifier


@pytest.mark.parametrize(
    ("name", "last", "scale"),
    [
        ("ResNet50", "conv5_block3_out", 1),
        ("VGG16", "block5_pool", 1),
        ("EfficientNetB0", "top_activation", 255),
        ("MobileNetV2", "out_relu", 1),
        ("DenseNet121", "relu", 1),
    ],
)
def test_every_method(name, last, scale):
    backbone = getattr(keras.applications, name)(include_top=False, weights=None, input_shape=(64, 64, 3))
    model = seeded(keras.Sequential([backbone, keras.layers.GlobalAveragePooling2D(), keras.layers.Dense(1)]))
    for layer in backbone.layers:  # Fitted statistics keep the image's signal alive through all the layers.
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0.0
    model(scale * pictures(8, (64, 64, 3)) * np.linspace(0, 1, 8)[:, None, None, None], training=True)
    images = scale * pictures(1, (64, 64, 3))
    logit, at_zero = outputs(model, [images[0], 0 * images[0]])[:, 0]
    assert_same(Classifier(model).logits(images), [[-logit, logit]], 1e-4)

    for method in MODEL_METHODS:
        maps = quick(model, images, method)
        assert np.isfinite(maps).all() and np.ptp(maps) > 0, method
        if method == "deeplift":
            assert_same(maps.sum(), np.sign(logit) * (logit - at_zero), 1e-2)

    features = outputs(keras.Model(backbone.input, backbone.get_layer(last).output), images)
    coarse = features @ model.layers[-1].get_weights()[0] / 4
    cam = keras.ops.image.resize(np.maximum(np.sign(logit) * coarse, 0), (64, 64))
    assert_same(explain(model, images), keras.ops.convert_to_numpy(cam)[..., 0])
    occluded = explain_classes(model, images, "occlusion", [1], patch=8, stride=8)[0, 0]
    assert_same(occluded, plain_occlusion(model, images[0], 0, 8, 8, 0.0), 5e-3)
