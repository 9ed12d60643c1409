"""Rewrite steps so that they give the same result with less work."""

import functools
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from keras import ops

from heatcheck.models import winograd
from heatcheck.models.steps import Step, Weights, Window, convolve

_CONVOLUTIONS = ("conv", "depthwise")


def _absorb_affine(convolution: Step, affine: Step) -> Step:
    def weights() -> Weights:
        (kernel, bias), (scale, shift) = convolution.weights(), affine.weights()
        spread = scale if convolution.kind == "conv" else ops.reshape(scale, kernel.shape[2:])
        return [kernel * spread, bias * scale + shift]

    return replace(convolution, weights=weights)


def _absorb_padding(convolution: Step, padding: Step) -> Step:
    assert convolution.window and padding.window
    window = replace(convolution.window, pads=padding.window.pads)
    function = functools.partial(convolve, convolution.kind, window)
    return replace(convolution, inputs=padding.inputs, window=window, function=function, pointwise=False)


def fold(steps: Sequence[Step], keep: int | None = None) -> tuple[list[Step], dict[int, int]]:
    """Merge zero padding and batch normalisation into convolutions, and drop steps that nothing needs.

    Returns the new steps, and the new position of every old step that survives. Step `keep` always does.
    """
    steps = list(steps)
    readers = Counter(source for step in steps for source in step.inputs)
    for position, step in enumerate(steps):
        if len(step.inputs) != 1 or step.inputs[0] == keep:
            continue
        source = steps[step.inputs[0]]
        unpadded = step.window is not None and step.window.pads == Window().pads
        if readers[step.inputs[0]] > 1:
            continue
        if step.kind in _CONVOLUTIONS and source.kind == "pad" and unpadded:
            steps[position] = _absorb_padding(step, source)
        elif step.kind == "affine" and source.kind in _CONVOLUTIONS:
            steps[position] = _absorb_affine(source, step)

    for position, step in enumerate(steps):
        if winograd.suits(step, steps[step.inputs[0]].shape if step.inputs else ()):
            steps[position] = winograd.rewrite(step)

    needed = {0, len(steps) - 1}
    for position in reversed(range(len(steps))):
        if position in needed:
            needed.update(steps[position].inputs)
    moved = {old: new for new, old in enumerate(sorted(needed))}
    return [replace(steps[old], inputs=tuple(moved[i] for i in steps[old].inputs)) for old in moved], moved
