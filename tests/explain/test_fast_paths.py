"""Every fast path against the model itself, on randomly generated graphs."""

import keras
import numpy as np
import pytest
from explain.builders import assert_same, chain, outputs, pictures, plain_gradient, plain_occlusion, seeded
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from keras import layers, ops

from heatcheck import explain
from heatcheck.models import coalitions, patches, winograd
from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network

seeds = st.integers(0, 2**32 - 1)


@pytest.fixture(autouse=True, scope="module")
def _fast_paths_even_for_tiny_models():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(patches, "WORTH_COMPILING", 0)
        patch.setattr(coalitions, "WORTH_COMPILING", 0)
        patch.setattr(winograd, "_LEAST_CHANNELS", 1)
        yield


class RandomGraph:
    def __init__(self, seed, unknown_layers=True):
        self.rng, self.unknown_layers = np.random.default_rng(seed), unknown_layers
        self.shape = (self.number(17, 38), self.number(17, 38), self.pick(1, 3))
        x = images = keras.Input(self.shape)
        x = self.convolution(self.pick(layers.Rescaling(2.0, -1.0), layers.Normalization(None, 0.4, 0.2))(x))
        for _ in range(self.number(3, 6)):
            x = self.pick(
                self.convolution, self.convolution, self.pooling, self.branches, self.branches, self.other
            )(x)
        x = self.pick(x, x, layers.Conv2D(4, x.shape[1:3])(x))
        x = self.pick(layers.GlobalAveragePooling2D, layers.GlobalMaxPooling2D, layers.Flatten)()(x)
        self.model = seeded(keras.Model(images, layers.Dense(3)(x)), seed)
        self.images = pictures(2, self.shape, seed)

    def number(self, least, most):
        return int(self.rng.integers(least, most + 1))

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def activation(self):
        return self.pick(None, "leaky_relu", "swish", "tanh", "gelu")

    def convolution(self, x):
        room = min(x.shape[1:3]) >= 10
        size = self.pick(1, 2, 3, 3, 3, 5, (3, 1), (2, 4))
        strides = self.pick(1, 1, 2, 3) if room else 1
        options = {
            "dilation_rate": self.pick(1, 1, 1, 2) if strides == 1 else 1,
            "padding": self.pick("same", "valid") if room else "same",
            "use_bias": self.pick(True, False),
            "activation": self.pick(None, self.activation()),
        }
        if self.pick(True, False, False):
            x = layers.ZeroPadding2D([[self.number(0, 3) for _ in "ab"] for _ in "yx"])(x)
        x = self.pick(
            lambda: layers.Conv2D(self.number(2, 5), size, strides, **options),
            lambda: layers.Conv2D(3, 3, padding=options["padding"]),
            lambda: layers.Conv2D(3, 3, self.pick((1, 2), (2, 1), 2) if room else 1, "same"),
            lambda: layers.DepthwiseConv2D(size, strides, depth_multiplier=self.pick(1, 2), **options),
            lambda: layers.SeparableConv2D(4, size, strides, **options),
        )()(x)
        x = layers.BatchNormalization(scale=self.pick(True, False))(x) if self.pick(True, False) else x
        return layers.Activation(self.activation())(x)

    def pooling(self, x):
        room = min(x.shape[1:3]) >= 8
        strides, padding = (self.pick(1, 2, (2, 1)), self.pick("same", "valid")) if room else (1, "same")
        return self.pick(layers.MaxPooling2D, layers.AveragePooling2D)(
            self.pick(2, 3, (2, 3)), strides, padding
        )(x)

    def branches(self, x):
        strides = self.pick(1, 2) if min(x.shape[1:3]) >= 8 else 1
        wide = layers.Conv2D(x.shape[-1], self.pick(2, 3, 5), strides, "same")(x)
        short = x if strides == 1 else layers.Conv2D(x.shape[-1], 1, strides)(x)
        merge = self.pick(layers.Add, layers.Subtract, layers.Average, layers.Concatenate, layers.Multiply)
        other = self.pick(wide, short)
        return merge()([layers.BatchNormalization()(wide), other]) * 0.7 + (
            0 if merge is layers.Concatenate else short
        )

    def other(self, x):
        gate = layers.Dense(x.shape[-1], "sigmoid")(layers.GlobalAveragePooling2D()(x))
        shared = layers.Conv2D(x.shape[-1], 3, padding="same")
        known = [
            layers.Multiply()([x, gate]),
            shared(ops.tanh(shared(x))),
            layers.PReLU()(x),
            layers.Dense(4)(x),
        ]
        unknown = [
            layers.LayerNormalization()(ops.concatenate([x, 1 - x, x * x], -1)),
            ops.split(ops.tile(x, (1, 1, 1, 2)), 2, -1)[1],
        ]
        return self.pick(*known, *(unknown if self.unknown_layers else []))


@settings(phases=[Phase.generate])  # A smaller seed is no simpler a graph, so nothing is shrunk.
@given(seeds)
def test_logits_gradients_and_occlusion(seed):
    graph = RandomGraph(seed)
    model, images = graph.model, graph.images
    assert_same(Classifier(model).logits(images), outputs(model, images), 1e-4)

    # Rounding may tip a tie in a maximum, and so move the gradient of a few pixels.
    ours, plain = explain(model, images, "saliency", 1), np.abs(plain_gradient(model, images, 1)).sum(axis=-1)
    assert np.mean(np.abs(ours - plain) <= 1e-3 * plain.max()) > 0.97

    patch = graph.number(2, 7)
    stride, fill = graph.number(max(2, patch - 2), patch), graph.pick(0.0, images[1])
    options = {"patch": patch, "stride": stride, "baseline": fill, "batch_size": graph.pick(7, 64)}
    assert_same(
        explain(model, images[:1], "occlusion", 1, **options)[0],
        plain_occlusion(model, images[0], 1, patch, stride, fill),
    )


@settings(max_examples=12, phases=[Phase.generate])
@given(seeds)
def test_coalitions_and_the_completeness_of_deeplift(seed):
    graph = RandomGraph(seed + 1, unknown_layers=False)
    model, (image, fill) = graph.model, graph.images
    rows, columns = np.indices(image.shape[:2])
    labels = np.unique((rows + columns // 4) // 11 * 9 + columns // 12, return_inverse=True)[1]
    kept = graph.rng.random((150, labels.max() + 1)) < 0.5
    network = Classifier(model).network(graph.images)
    ours = coalitions.coalition_logits(network, image, fill, labels, kept, np.arange(3), 32)
    assert_same(ours, outputs(model, np.where(kept[:, labels, None], image, fill)), 1e-4)

    logits = outputs(model, graph.images)[:, 2]
    heatmap = explain(model, image[None], "deeplift", 2, baseline=fill)
    assert heatmap.sum() == pytest.approx(logits[0] - logits[1], abs=1e-4 * float(1 + np.abs(heatmap).sum()))


@pytest.fixture(scope="module")
def plain_cnn():
    stack = [layers.ZeroPadding2D(), layers.Conv2D(8, 3), layers.BatchNormalization(), layers.ReLU()]
    stack += [layers.MaxPooling2D(), layers.Conv2D(8, 1), layers.GlobalAveragePooling2D(), layers.Dense(2)]
    return seeded(chain(stack, (32, 32, 3)))


def test_padding_and_normalisation_are_folded_away(plain_cnn):
    kinds = [step.kind for step in Classifier(plain_cnn).network(pictures(1, (32, 32, 3))).steps()]
    assert kinds == ["input", "winograd", "activation", "max_pool", "conv", "linear", "linear", "linear"]


@pytest.mark.parametrize(
    ("method", "options"),
    [("occlusion", {"patch": 4}), ("lime", {"segments": 9, "samples": 200, "batch_size": 16})],
)
def test_the_fast_paths_run_no_whole_pass(plain_cnn, method, options, monkeypatch):
    images = pictures(1, (32, 32, 3))
    with monkeypatch.context() as patch:
        patch.setattr(Network, "logits_of", lambda *args: pytest.fail("a whole pass ran"))
        fast = explain(plain_cnn, images, method, 0, **options)
    monkeypatch.setattr(patches, "WORTH_COMPILING", np.inf)
    monkeypatch.setattr(coalitions, "WORTH_COMPILING", np.inf)
    assert_same(fast, explain(plain_cnn, images, method, 0, **options))


def test_patches_that_a_stride_skips_change_nothing():
    stack = [
        layers.Conv2D(2, 1, strides=4),
        layers.Conv2D(2, 3, padding="same"),
        layers.Flatten(),
        layers.Dense(2),
    ]
    model, images = seeded(chain(stack, (20, 20, 1))), pictures(1, (20, 20, 1))
    heatmap = explain(model, images, "occlusion", 0, patch=2, stride=2, batch_size=1)[0]
    assert_same(heatmap, plain_occlusion(model, images[0], 0, 2, 2, 0.0))


def test_a_winograd_convolution_has_the_plain_gradient():
    stack = [layers.ZeroPadding2D(((0, 2), (1, 0))), layers.Conv2D(4, 3, activation="tanh"), layers.Flatten()]
    model, images = seeded(chain([*stack, layers.Dense(2)], (9, 14, 3))), pictures(2, (9, 14, 3))
    assert_same(explain(model, images, "saliency", 0), np.abs(plain_gradient(model, images, 0)).sum(-1), 1e-5)
