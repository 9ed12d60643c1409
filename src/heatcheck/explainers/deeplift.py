"""DeepLIFT's rescale rule (Shrikumar et al. 2017). With a set of baselines it is Deep SHAP.

Each non-linear step is given a gradient equal to its slope between the baseline and the image. Ordinary
backpropagation then yields multipliers whose products with the pixels' changes sum to the logit's change.
"""

from collections.abc import Callable, Sequence

import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.explainers.backprop import channel_sum, logit_gradients
from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.changes import through_features
from heatcheck.explainers.request import Request
from heatcheck.models.network import batches
from heatcheck.models.steps import Step, Weights, run

_NO_CHANGE = 1e-6  # Under this, a quotient of differences is rounding noise.


def _is_tiny(change: Tensor) -> Tensor:
    return ops.abs(change) < _NO_CHANGE


def _rescale(step: Step, weights: Weights, x: Tensor, reference: Tensor, rise: Tensor) -> Tensor:
    change = x - reference
    output, pull_back = backend.vjp(lambda value: step.function(weights, value), x)
    return ops.where(_is_tiny(change), pull_back(ops.ones_like(output)), ops.divide_no_nan(rise, change))


def _through_maximum(step: Step, weights: Weights, x: Tensor, reference: Tensor, rise: Tensor) -> Tensor:
    """A rise is credited to the image's largest value, and a fall to the baseline's."""
    fixed, rise = ops.stop_gradient(x), ops.stop_gradient(rise)
    change = fixed - reference
    nudge = (x - fixed) * ops.where(_is_tiny(change), 0.0, ops.divide_no_nan(1.0, change))
    gain = ops.maximum(rise, 0.0) * step.function(weights, fixed + nudge)
    return gain + ops.minimum(rise, 0.0) * step.function(weights, reference + nudge)


def _contributions(
    steps: Sequence[Step],
    weights: Sequence[Weights],
    summed: bool,
    image: Tensor,
    baselines: Tensor,
    targets: Tensor,
) -> Tensor:
    values = run(steps, weights, {0: ops.concatenate([image[:1], baselines])})
    actual = {position: value[:1] for position, value in values.items()}  # Broadcasts against the baselines.
    references = {position: value[1:] for position, value in values.items()}

    def linearised(position: int, step: Step, weights: Weights, offsets: list[Tensor]) -> Tensor:
        """A function with the step's multipliers as its gradient. Its value is never used."""
        source = step.inputs[0]
        rise = actual[position] - references[position]
        if step.kind == "activation":
            return offsets[0] * _rescale(step, weights, actual[source], references[source], rise)
        if step.kind == "multiply":
            first, second = ((actual[i] + references[i]) / 2 for i in step.inputs)
            return step.function(weights, offsets[0], second) + step.function(weights, first, offsets[1])
        if step.kind == "max_pool":
            x = actual[source] + (offsets[0] - ops.stop_gradient(offsets[0]))
            return _through_maximum(step, weights, x, references[source], rise)
        if step.kind == "features":
            return through_features(step.layer, actual[source], references[source], offsets[0])
        return step.function(weights, *offsets)

    change = image - baselines
    return logit_gradients(
        steps,
        weights,
        {0: change},
        0,
        targets,
        rule=linearised,
        reduce=lambda slope: channel_sum(slope * change) if summed else slope * change,
    )


def _compiled(request: Request, summed: bool) -> Callable[..., Tensor]:
    for step in request.network.steps():
        if step.kind == "opaque":
            raise InputError(
                f"deeplift has no rule for layer {step.name!r} ({step.detail}). "
                "integrated_gradients works through any differentiable layer."
            )
    return request.network.compiled(_contributions, summed)


def from_baseline(request: Request, image: np.ndarray, start: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Each input's share of the targets' logits' difference from `start`: (K, H, W, C)."""
    return ops.convert_to_numpy(_compiled(request, summed=False)(image[None], start[None], targets[None]))[0]


def deeplift(request: Request, *, baseline: Baseline = 0.0) -> np.ndarray:
    """Each pixel's share of the logit's difference from the baseline, averaged over baselines."""
    contributions = _compiled(request, summed=True)
    maps = request.blank_maps()
    for total, (image, targets) in zip(maps, request.each(), strict=True):
        baselines = baselines_for(image, baseline)
        for part in batches(len(baselines), request.batch_size):
            batch = baselines[part].astype(np.float32)
            shares = contributions(image[None], batch, np.tile(targets, (len(batch), 1)))
            total += ops.convert_to_numpy(shares).sum(axis=0) / len(baselines)
    return maps
