"""Which steps look only at nearby pixels, how far they reach, and what they cost."""

import math
from collections.abc import Sequence

import numpy as np

from heatcheck.models.steps import Step, Window

WORTH_COMPILING = 2e9  # A fast path is taken if it saves this many multiplications on one image.


def local_steps(steps: Sequence[Step]) -> list[int]:
    """Positions of the feature maps that no global operation or unknown layer has gone into."""
    local = {0}
    for position, step in enumerate(steps):
        if (step.window or step.pointwise) and len(step.shape) == 3 and local.issuperset(step.inputs):
            local.add(position)
    return sorted(local)


def frontier(steps: Sequence[Step], inside: Sequence[int]) -> list[int]:
    """Those of the steps `inside` whose outputs the others read."""
    members = set(inside)
    return sorted(
        {i for position, step in enumerate(steps) if position not in members for i in step.inputs} & members
    )


def taps(window: Window, axis: int, places: np.ndarray, count: int | None = None) -> np.ndarray:
    """The input rows (axis 0) or columns (axis 1) that output `places` read; some may lie in the padding."""
    offsets = (
        np.arange(count or window.size[axis], dtype=np.int32) * window.dilation[axis] - window.pads[axis][0]
    )
    return places[..., None] * window.strides[axis] + offsets


def reach(steps: Sequence[Step], axis: int) -> dict[int, np.ndarray]:
    """For each local step, a boolean matrix: whether its row (or column) depends on that of the image."""
    depends = {0: np.eye(steps[0].shape[axis], dtype=bool)}
    for position in local_steps(steps)[1:]:
        step = steps[position]
        sources = np.logical_or.reduce([depends[i] for i in step.inputs])
        read = taps(step.window or Window(), axis, np.arange(step.shape[axis]))
        inside = (read >= 0) & (read < len(sources))
        depends[position] = (sources[read.clip(0, len(sources) - 1)] & inside[..., None]).any(axis=1)
    return depends


def cost(steps: Sequence[Step], position: int) -> float:
    """Roughly the work of one step on one image, in multiplications."""
    step = steps[position]
    each = 16.0  # Writing a number to memory takes about as long as this many.
    if step.window and step.kind in ("conv", "winograd"):
        each += (
            steps[step.inputs[0]].shape[-1]
            * math.prod(step.window.size)
            * (1 if step.kind == "conv" else 0.5)
        )
    return each * math.prod(length or 1 for length in step.shape)
