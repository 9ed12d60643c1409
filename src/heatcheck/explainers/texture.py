"""Attributions of a texture model's inputs, which `radiomics.mapping` carries back to pixels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from heatcheck.errors import InputError
from heatcheck.explainers import cam, deeplift, gradients
from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.request import Request
from heatcheck.models.texture import TextureClassifier
from heatcheck.radiomics.cells import Cells
from heatcheck.radiomics.mapping import Attribution, check_mapping

# From a request for the inner network, one input and its baseline, and targets (K,), to (K, *input shape).
Shares = Callable[[Request, np.ndarray, np.ndarray, np.ndarray], np.ndarray]


def baseline_cells(classifier: TextureClassifier, image: np.ndarray, baseline: Baseline) -> list[Cells]:
    """The inputs of the baseline images. Black has no texture, so it stands for the model's own baselines."""
    images = baselines_for(image, baseline)
    if images.any():
        return [classifier.encoder.cells(one) for one in images]
    if not classifier.baselines:
        raise InputError("This texture model carries no baselines: give baseline=, a few training images.")
    return classifier.baselines


def _from_baselines(
    shares: Shares, request: Request, classifier: TextureClassifier, baseline: Baseline
) -> Iterator[list[Cells]]:
    """Each path runs over the cells of both the image and the baseline, since either may lack the other's."""
    encoder, inner = classifier.encoder, replace(request, network=classifier.network(request.images).inner)
    for image, targets in request.each():
        own, starts, keys, values = encoder.cells(image), baseline_cells(classifier, image, baseline), [], []
        for start in starts:
            both = np.union1d(own.keys, start.keys)
            end, beginning = encoder.arrays(Cells(both, np.stack([own.at(both), start.at(both)])))
            keys.append(both)
            values.append(
                shares(inner, end, beginning, targets).reshape(len(targets), -1)[:, encoder.blank(both)[1]]
            )
        yield [Cells.summed(np.concatenate(keys), row / len(starts)) for row in np.hstack(values)]


def _integrated_gradients(
    request: Request, classifier: TextureClassifier, *, baseline: Baseline, steps: int
) -> Iterator[list[Cells]]:
    return _from_baselines(partial(gradients.along_path, steps=steps), request, classifier, baseline)


def _deeplift(
    request: Request, classifier: TextureClassifier, *, baseline: Baseline
) -> Iterator[list[Cells]]:
    return _from_baselines(deeplift.from_baseline, request, classifier, baseline)


def _gradcam(request: Request, classifier: TextureClassifier, *, layer: str | None) -> Iterator[list[Cells]]:
    """Grad-CAM cannot tell channels apart, so the matrices share its value at each place equally."""
    encoder, network = classifier.encoder, classifier.network(request.images).inner
    if encoder.settings.form == "features":
        raise InputError(
            "gradcam needs a convolution, and a model of texture features has none. "
            "Use integrated_gradients or deeplift."
        )
    channels = encoder.shape[-1]
    for image, targets in zip(request.images, request.targets, strict=True):
        inner = replace(request, network=network, images=encoder(image[None]), targets=targets[None])
        values = cam.gradcam(inner, layer=layer)[0].reshape(len(targets), -1).repeat(channels, axis=1)
        yield [Cells(np.arange(len(row)), row.astype(float) / channels) for row in values]


METHODS: dict[str, Callable[..., Iterator[list[Cells]]]] = {
    "integrated_gradients": _integrated_gradients,
    "deeplift": _deeplift,
    "gradcam": _gradcam,
}


def attributions(request: Request, method: str, **options: Any) -> Iterator[list[Attribution]]:
    """For each image, the attribution of each of its targets."""
    classifier = request.classifier
    if not isinstance(classifier, TextureClassifier):
        raise InputError(
            "Attributions are mapped to pixels only for a model of texture; this one takes pixels."
        )
    for image, found in zip(request.images, METHODS[method](request, classifier, **options), strict=True):
        levels = classifier.encoder.levels(image)
        yield [Attribution(classifier.encoder, levels, cells) for cells in found]


def mapped(request: Request, method: str, mapping: str = "conserving", **options: Any) -> np.ndarray:
    check_mapping(mapping)
    return np.array(
        [[one.pixels(mapping) for one in row] for row in attributions(request, method, **options)]
    )
