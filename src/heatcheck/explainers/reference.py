"""Adapters that run tf-keras-vis, lime and shap themselves on the same logits, options and superpixels."""

import functools
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from numpy.typing import ArrayLike

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.explainers.baselines import Baseline
from heatcheck.explainers.request import Request, positive, whole_number
from heatcheck.explainers.superpixels import Game, games
from heatcheck.explainers.surrogates import regressor
from heatcheck.models.network import batches
from heatcheck.models.steps import Step, Weights, run


class _Stretch(keras.Layer):
    """A run of steps as one Keras layer."""

    def __init__(self, function: Callable[..., Tensor], shape: tuple[int, ...], name: str) -> None:
        super().__init__(name=name, dtype="float32")
        self.function, self.shape = function, shape

    def call(self, *inputs: Tensor) -> Tensor:
        return self.function(*inputs)

    def compute_output_spec(self, *inputs: Tensor) -> keras.KerasTensor:
        return keras.KerasTensor((None, *self.shape))


def _flat_model(steps: list[Step], weights: list[Weights], position: int) -> keras.Model:
    """A model of two layers, "features" and "logits", because tf-keras-vis sees no nested ones."""
    if keras.backend.backend() != "tensorflow":
        raise InputError("tf-keras-vis, this method's reference engine, needs KERAS_BACKEND=tensorflow.")

    def front(images: Tensor) -> Tensor:
        return run(steps, weights, {0: images}, until=position)[position]

    def back(images: Tensor, features: Tensor) -> Tensor:
        skips = any(source < position for step in steps[position + 1 :] for source in step.inputs)
        before = run(steps, weights, {0: images}, until=position) if skips else dict.fromkeys(range(position))
        return run(steps, weights, before | {position: features})[len(steps) - 1]

    images = keras.Input(steps[0].shape)
    features = _Stretch(front, steps[position].shape, "features")(images)
    return keras.Model([images], _Stretch(back, steps[-1].shape, "logits")(images, features))


def _visualise(request: Request, visualiser: Any, **options: Any) -> np.ndarray:
    from tf_keras_vis.utils.scores import CategoricalScore

    maps, targets = request.blank_maps(), request.resolved_targets()
    for part in batches(len(maps), request.batch_size):
        count = part.stop - part.start
        rows = np.arange(part.start, part.stop).repeat(2 if backend.too_few(count) else 1)
        for column, classes in enumerate(targets[rows].T):
            images = request.images[rows].astype(np.float32)
            maps[part, column] = visualiser(CategoricalScore(classes.tolist()), images, **options)[:count]
    return maps


def _cam(variant: str, request: Request, *, layer: str | None) -> np.ndarray:
    network = request.network
    found = network.find_layer(layer)
    model = _flat_model(network.steps(found), network.weights(found), network.position(found))
    from tf_keras_vis.gradcam import Gradcam
    from tf_keras_vis.gradcam_plus_plus import GradcamPlusPlus
    from tf_keras_vis.layercam import Layercam

    visualiser = {"gradcam": Gradcam, "gradcam_pp": GradcamPlusPlus, "layercam": Layercam}[variant](model)
    return _visualise(
        request,
        visualiser,
        penultimate_layer="features",
        seek_penultimate_conv_layer=False,
        normalize_cam=False,
    )


def _saliency(request: Request, *, samples: int | None = None, noise: float = 0.0) -> np.ndarray:
    model = _flat_model(request.network.steps(), request.network.weights(), 0)
    from tf_keras_vis.saliency import Saliency

    def summed(gradient: Tensor) -> Tensor:
        return keras.ops.sum(keras.ops.abs(gradient), axis=-1, keepdims=True)

    def visualiser(score: Any, images: np.ndarray) -> np.ndarray:
        return Saliency(model)(
            score,
            images,
            smooth_samples=0 if samples is None else whole_number("samples", samples),
            smooth_noise=positive("noise", noise, or_zero=True),
            gradient_modifier=summed,
            normalize_map=False,
        )

    return _with_global_seed(request.seed, lambda: _visualise(request, visualiser))


def _with_global_seed(seed: int, function: Callable[[], np.ndarray]) -> np.ndarray:
    """tf-keras-vis and shap draw from NumPy's global generator; seed it, and put it back afterwards."""
    state = np.random.get_state()  # noqa: NPY002
    np.random.seed(seed)  # noqa: NPY002
    try:
        return function()
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _lime(
    request: Request,
    *,
    segments: ArrayLike,
    samples: int,
    baseline: Baseline,
    surrogate: str,
    penalty: float | None,
    kernel_width: float,
) -> np.ndarray:
    from lime.lime_image import LimeImageExplainer

    def coefficients(game: Game) -> np.ndarray:
        # lime fills with one colour only. So it is shown one white pixel for each superpixel, and the game
        # turns the pixels that it blacks out into the real image with any baseline.
        players, columns = np.arange(game.players), range(len(game.targets))
        explainer = LimeImageExplainer(positive("kernel_width", kernel_width), random_state=request.seed)
        explanation = explainer.explain_instance(
            np.ones((1, game.players, 3)),
            lambda strips: game(strips[:, 0, :, 0]),
            labels=columns,
            top_labels=None,
            hide_color=0,
            num_samples=whole_number("samples", samples, 2),
            batch_size=request.batch_size,
            segmentation_fn=lambda strip: players[None],
            model_regressor=regressor(surrogate, penalty),
            random_seed=request.seed,
        )
        return np.array([[dict(explanation.local_exp[k]).get(p, 0.0) for p in players] for k in columns])

    return np.stack([game.paint(coefficients(game)) for game in games(request, segments, baseline)])


def _shap(request: Request, *, segments: ArrayLike, samples: int, baseline: Baseline) -> np.ndarray:
    from shap import KernelExplainer

    def values(game: Game) -> np.ndarray:
        explainer = KernelExplainer(game, np.zeros((1, game.players)))
        options = {"nsamples": whole_number("samples", samples, 2), "l1_reg": False, "silent": True}
        found = _with_global_seed(
            request.seed, lambda: explainer.shap_values(np.ones(game.players), **options)
        )
        return np.reshape(found, (game.players, -1)).T

    return np.stack([game.paint(values(game)) for game in games(request, segments, baseline)])


METHODS: dict[str, Callable[..., np.ndarray]] = {
    **{variant: functools.partial(_cam, variant) for variant in ("gradcam", "gradcam_pp", "layercam")},
    "saliency": _saliency,
    "smoothgrad": _saliency,
    "lime": _lime,
    "shap": _shap,
}
