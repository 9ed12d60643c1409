"""Small models and plain, slow oracles for the explainers' tests."""

import keras
import numpy as np
from keras import layers, ops

from heatcheck import backend, explain
from heatcheck.explainers import METHODS
from heatcheck.study.methods import CONTROLS, FITTED

# Fitted methods need two classes and labelled images: tests/pli holds them to the same contract.
UNFITTED_METHODS = [name for name in METHODS if name not in FITTED]
MODEL_METHODS = [name for name in UNFITTED_METHODS if name not in CONTROLS]
CAMS = ["gradcam", "gradcam_pp", "layercam", "guided_gradcam"]
QUICK = {
    "smoothgrad": {"samples": 3},
    "integrated_gradients": {"steps": 4},
    "occlusion": {"patch": 0.5, "stride": 0.25},
    "lime": {"segments": 6, "samples": 24},
    "shap": {"segments": 6, "samples": 24},
}


def quick(model, images, method, **options):
    """`explain` with few samples."""
    return explain(model, images, method, **(QUICK.get(method, {}) | options))


def pictures(count=2, shape=(12, 12, 3), seed=0):
    return np.random.default_rng(seed).random((count, *shape), dtype=np.float32)


def seeded(model, seed=0):
    """`model` with no weight left at a neutral value, and activations that stay near 1."""
    rng = np.random.default_rng(seed)
    for variable in model.weights:
        shape = tuple(variable.shape)
        if "kernel" in variable.name:
            depthwise = "depthwise" in variable.name or "depthwise" in variable.path.split("/")[-2]
            variable.assign(rng.normal(0.02, 1.2, shape) / np.sqrt(np.prod(shape[: -2 if depthwise else -1])))
        elif variable.name in ("gamma", "moving_variance"):
            variable.assign(rng.uniform(0.7, 1.3, shape))
        elif variable.name in ("bias", "beta", "moving_mean", "alpha"):
            variable.assign(rng.normal(0.05, 0.1, shape))
    return model


def trunk_layers(**options):
    return [
        layers.Conv2D(5, 3, padding="same", name="first", **options),
        layers.BatchNormalization(name="norm", **options),
        layers.ReLU(name="relu", **options),
        layers.Conv2D(6, 3, strides=2, activation="relu", name="last", **options),
    ]


def head_layers(units=3, activation=None, **options):
    return [
        layers.GlobalAveragePooling2D(**options),
        layers.Dense(8, activation="tanh", **options),
        layers.Dense(units, activation=activation, **options),
    ]


def chain(stack, shape=(12, 12, 3), dtype="float32", name=None):
    x = inputs = keras.Input(shape, dtype=dtype)
    for layer in stack:
        x = layer(x)
    return keras.Model(inputs, x, name=name)


def small(units=3, activation=None, shape=(12, 12, 3)):
    """Every call gives the same weights, whatever the activation."""
    return seeded(chain([*trunk_layers(), *head_layers(units, activation)], shape))


def with_kernels(model, *kernels):
    variables = [variable for variable in model.weights if variable.name == "kernel"]
    for variable, values in zip(variables, kernels, strict=True):
        variable.assign(np.reshape(values, variable.shape))
    return model


def linear(weights, activation=None):
    """The model whose logits are the sums of an image (H, W, C) times `weights` (H, W, C, classes)."""
    stack = [layers.Flatten(), layers.Dense(weights.shape[-1], activation)]
    return with_kernels(chain(stack, weights.shape[:3]), weights)


def outputs(model, images):
    return ops.convert_to_numpy(model(np.asarray(images, np.float32), training=False))


def plain_gradient(model, images, target):
    def gradient(_, x):
        return backend.vjp(lambda x: ops.sum(model(x)[:, target]), x)[1](ops.ones(()))

    return ops.convert_to_numpy(backend.compile_function(gradient)([], images))


def plain_occlusion(model, image, target, patch, stride, fill):
    fill = np.broadcast_to(fill, image.shape)
    tops, lefts = (sorted({*range(0, side - patch + 1, stride), side - patch}) for side in image.shape[:2])
    covered = np.zeros((len(tops) * len(lefts), *image.shape[:2]), bool)
    for mask, (top, left) in zip(covered, [(y, x) for y in tops for x in lefts], strict=True):
        mask[top : top + patch, left : left + patch] = True
    logits = outputs(model, [image, *np.where(covered[..., None], fill, image)])[:, target]
    return np.tensordot(logits[0] - logits[1:], covered, 1) / covered.sum(axis=0)


def assert_same(actual, expected, share=1e-3):
    """Equal to within a share of the expected values' magnitude, which must not be zero."""
    assert np.abs(expected).max() > 0
    np.testing.assert_allclose(actual, expected, rtol=0, atol=share * np.abs(expected).max())
