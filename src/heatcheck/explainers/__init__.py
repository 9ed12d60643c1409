"""Heatmaps of any Keras image classifier. Every method is called in the same way."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
from numpy.typing import ArrayLike

from heatcheck.errors import InputError
from heatcheck.explainers import (
    cam,
    controls,
    deeplift,
    gradients,
    occlusion,
    pli,
    reference,
    surrogates,
    texture,
)
from heatcheck.explainers.request import Request, whole_number
from heatcheck.models.classifier import Classifier, as_classifier
from heatcheck.models.texture import TextureClassifier
from heatcheck.radiomics.mapping import Attribution

# A method takes a request and keyword options, and returns maps (N, targets, H, W).
METHODS: dict[str, Callable[..., np.ndarray]] = {
    "gradcam": cam.gradcam,
    "gradcam_pp": cam.gradcam_pp,
    "layercam": cam.layercam,
    "guided_gradcam": cam.guided_gradcam,
    "saliency": gradients.saliency,
    "smoothgrad": gradients.smoothgrad,
    "integrated_gradients": gradients.integrated_gradients,
    "deeplift": deeplift.deeplift,
    "occlusion": occlusion.occlusion,
    "lime": surrogates.lime,
    "shap": surrogates.shap,
    "pli": pli.pli,
    "pli_gradcam": pli.pli_gradcam,
    "random": controls.random,
    "center": controls.center,
    "edges": controls.edges,
}
# From the classifier and the numbers of images and of classes, to class indices (N, K).
Targets = Callable[[Classifier, int, int], np.ndarray]


def _defaults(method: str) -> dict[str, Any]:
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}; choose from {', '.join(METHODS)}.")
    parameters = inspect.signature(METHODS[method]).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def options_of(method: str) -> tuple[str, ...]:
    """The names of the options that `explain` takes for `method`."""
    return (
        *_defaults(method),
        *(["mapping"] if method in texture.METHODS else []),
        "batch_size",
        "activation",
        *(["engine"] if method in reference.METHODS else []),
    )


def _request(
    model: keras.Model | Classifier,
    images: ArrayLike,
    method: str,
    seed: int,
    options: dict[str, Any],
    choose_targets: Targets,
) -> Request:
    """Check the call, and take from `options` those that all methods share."""
    allowed = options_of(method)
    if unknown := [name for name in options if name not in allowed]:
        raise InputError(f"{method} has no option {unknown[0]!r}; it takes {', '.join(allowed)}.")
    seed = whole_number("seed", seed, 0)
    classifier = as_classifier(model, options.pop("activation", None))
    images = classifier.check_images(images)
    network = classifier.network(images)
    targets = choose_targets(classifier, len(images), network.classes)
    size = network.batch_size(options.pop("batch_size", None))
    return Request(classifier, network, images, targets, seed, size)


def _run(
    model: keras.Model | Classifier,
    images: ArrayLike,
    method: str,
    seed: int,
    options: dict[str, Any],
    choose_targets: Targets,
) -> np.ndarray:
    defaults, engine = _defaults(method), options.pop("engine", "default")
    if engine not in ("default", "reference"):
        raise InputError(f"engine must be 'default' or 'reference'; got {engine!r}.")
    if engine == "reference" and method not in reference.METHODS:
        raise InputError(f"{method} has no reference engine; these have: {', '.join(reference.METHODS)}.")
    request = _request(model, images, method, seed, options, choose_targets)
    function = reference.METHODS[method] if engine == "reference" else METHODS[method]
    if (
        isinstance(request.classifier, TextureClassifier)
        and method in texture.METHODS
        and engine == "default"
    ):
        function = functools.partial(texture.mapped, method=method)
    elif "mapping" in options:
        raise InputError("mapping is only for a model of texture statistics, with the default engine.")
    if not request.targets.size:
        return request.blank_maps()
    return np.asarray(function(request, **(defaults | options)), np.float32)


def _one_each(target: ArrayLike | None) -> Targets:
    return lambda classifier, count, classes: classifier.check_targets(target, count)[:, None]


def explain(
    model: keras.Model | Classifier,
    images: ArrayLike,
    method: str = "gradcam",
    target: ArrayLike | None = None,
    seed: int = 0,
    **options: Any,
) -> np.ndarray:
    """Float32 maps (N, H, W) of the evidence for `target`'s logit: raw, signed and summed over channels.

    `images` is (N, H, W, C) as the model takes it. `target` is a class index or one for each image; None
    means the predicted class. `options_of(method)` names the options.
    """
    return _run(model, images, method, seed, options, _one_each(target))[:, 0]


def attribute(
    model: Classifier, images: ArrayLike, method: str, target: ArrayLike | None = None, **options: Any
) -> list[Attribution]:
    """As `explain` for a model of texture, but each image's attribution is not yet mapped to pixels."""
    if method not in texture.METHODS:
        raise InputError(f"Cells are attributed by {', '.join(texture.METHODS)}; got {method!r}.")
    if late := {"mapping", "engine"} & options.keys():
        raise InputError(f"attribute has no option {late.pop()!r}; its result has .pixels(mapping).")
    request = _request(model, images, method, 0, options, _one_each(target))
    return [one for (one,) in texture.attributions(request, method, **(_defaults(method) | options))]


def explain_classes(
    model: keras.Model | Classifier,
    images: ArrayLike,
    method: str = "gradcam",
    classes: Sequence[int] | None = None,
    seed: int = 0,
    **options: Any,
) -> np.ndarray:
    """Maps (N, classes, H, W) for several classes, by default all, from one set of forward passes."""

    def targets(classifier: Classifier, count: int, available: int) -> np.ndarray:
        chosen = list(range(available) if classes is None else classes)
        return np.tile(classifier.check_targets(chosen, len(chosen)), (count, 1))

    return _run(model, images, method, seed, options, targets)
