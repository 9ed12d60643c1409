"""Class activation maps. The variants differ only in how gradients become the weights of the features."""

from collections.abc import Callable, Sequence

import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.explainers.backprop import channel_sum, logit_gradients
from heatcheck.explainers.gradients import over_images
from heatcheck.explainers.request import Request
from heatcheck.models.steps import Step, Weights, run

Weighting = Callable[[Tensor, Tensor], Tensor]
_RECTIFIERS = {"relu", "relu6", "leaky_relu", "elu", "selu", "celu", "gelu", "silu", "hard_silu", "mish"}


def _spatial_sum(x: Tensor) -> Tensor:
    return ops.sum(x, axis=(1, 2), keepdims=True)


def _mean_gradient(features: Tensor, gradient: Tensor) -> Tensor:
    return ops.mean(gradient, axis=(1, 2), keepdims=True)


def _weighted_positive_gradient(features: Tensor, gradient: Tensor) -> Tensor:
    alpha = ops.divide_no_nan(ops.abs(ops.sign(gradient)), 2 + gradient * _spatial_sum(features))
    return ops.divide_no_nan(_spatial_sum(alpha * ops.relu(gradient)), _spatial_sum(alpha))


def _positive_gradient(features: Tensor, gradient: Tensor) -> Tensor:
    return ops.relu(gradient)


def _activation_maps(
    steps: Sequence[Step],
    weights: Sequence[Weights],
    position: int,
    weighting: Weighting,
    images: Tensor,
    targets: Tensor,
) -> Tensor:
    known = run(steps, weights, {0: images}, until=position)
    features = known[position]

    def to_map(gradient: Tensor) -> Tensor:
        coarse = ops.relu(channel_sum(weighting(features, gradient) * features))
        return ops.image.resize(coarse[..., None], steps[0].shape[:2], data_format="channels_last")[..., 0]

    return logit_gradients(steps, weights, known, position, targets, reduce=to_map)


def _cam(request: Request, layer: str | None, weighting: Weighting) -> np.ndarray:
    network = request.network
    found = network.find_layer(layer)
    return over_images(
        request, network.compiled(_activation_maps, network.position(found), weighting, layer=found)
    )


def gradcam(request: Request, *, layer: str | None = None) -> np.ndarray:
    """Features weighted by their channel's mean gradient (Selvaraju et al. 2017)."""
    return _cam(request, layer, _mean_gradient)


def gradcam_pp(request: Request, *, layer: str | None = None) -> np.ndarray:
    """Grad-CAM++ (Chattopadhay et al. 2018), without the factor exp(logit), which only scales a map."""
    return _cam(request, layer, _weighted_positive_gradient)


def layercam(request: Request, *, layer: str | None = None) -> np.ndarray:
    """Features weighted by the positive gradient at each place (Jiang et al. 2021)."""
    return _cam(request, layer, _positive_gradient)


def _guided(position: int, step: Step, weights: Weights, inputs: list[Tensor]) -> Tensor:
    output = step.function(weights, *inputs)
    if step.kind == "activation" and step.detail in _RECTIFIERS:
        return backend.with_gradient(lambda _, x: x, lambda _, gradient: ops.relu(gradient), (), output)
    return output


def _guided_gradients(
    steps: Sequence[Step], weights: Sequence[Weights], images: Tensor, targets: Tensor
) -> Tensor:
    return logit_gradients(steps, weights, {0: images}, 0, targets, rule=_guided, reduce=channel_sum)


def guided_gradcam(request: Request, *, layer: str | None = None) -> np.ndarray:
    """Grad-CAM times guided backpropagation, in which rectifiers pass back positive gradients only."""
    return gradcam(request, layer=layer) * over_images(request, request.network.compiled(_guided_gradients))
