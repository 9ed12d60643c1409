"""Logits of many copies of one image that each differ from it in one patch.

A patch changes only a box of each feature map, so only that box is recomputed, from the untouched image's
activations around it (Nakandala et al. 2019). The changed pixels of a whole batch form one table with a row
for each, so every patch pays for its own boxes and no more. Steps from the first global one on run in full.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.models import winograd
from heatcheck.models.locality import WORTH_COMPILING, cost, frontier, local_steps, reach, taps
from heatcheck.models.network import Network
from heatcheck.models.steps import Pair, Step, Weights, Window, convolve, dense, run

_NEARLY_ALL = 0.85  # A map of which boxes cover this share on average is cheaper to compute whole.


@dataclass(frozen=True)
class _Boxes:
    """One box for each copy: `start` and `size` are (copies, 2)."""

    start: np.ndarray
    size: np.ndarray

    def __getitem__(self, copies: np.ndarray) -> "_Boxes":
        return _Boxes(self.start[copies], self.size[copies])

    def same_as(self, other: "_Boxes") -> bool:
        return np.array_equal(self.start, other.start) and np.array_equal(self.size, other.size)

    @property
    def areas(self) -> np.ndarray:
        return self.size[:, 0] * self.size[:, 1]

    @property
    def first_rows(self) -> np.ndarray:
        return np.cumsum(self.areas, dtype=np.int32) - self.areas

    def tiles(self) -> "_Boxes":
        return _Boxes(np.zeros_like(self.start), -(-self.size // winograd.TILE))

    def pixels(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The copy, y and x of each row of the table."""
        copy = np.repeat(np.arange(len(self.size)), self.areas)
        y, x = np.divmod(np.arange(len(copy), dtype=np.int32) - self.first_rows[copy], self.size[copy, 1])
        return copy, y + self.start[copy, 0], x + self.start[copy, 1]

    def locate(self, shape: tuple[int, ...], copy: np.ndarray, ys: np.ndarray, xs: np.ndarray) -> np.ndarray:
        """Where the pixels `ys` (n, a) by `xs` (n, b) are in `_table`, as indices (n, a * b)."""
        height, width = shape[:2]
        (top, left), (tall, wide) = self.start[copy].T[..., None, None], self.size[copy].T[..., None, None]
        y, x = ys[:, :, None], xs[:, None, :]
        changed = ((y >= top) & (y < top + tall)) & ((x >= left) & (x < left + wide))
        exists = ((y >= 0) & (y < height)) & ((x >= 0) & (x < width))
        row = (height * width + 1 + self.first_rows[copy, None, None] + (y - top) * wide) + (x - left)
        index = np.where(changed, row, np.where(exists, y * width + x, height * width))
        return index.reshape(len(copy), ys.shape[1] * xs.shape[1]).astype(np.int32)


def _table(untouched: Tensor, changed: Tensor, padding: float = 0.0) -> Tensor:
    """Every pixel of the untouched image's map, then one of padding, then the changed ones."""
    channels = untouched.shape[-1]
    parts = [untouched, ops.full((1, channels), padding, "float32"), changed]
    return ops.concatenate([ops.reshape(part, (-1, channels)) for part in parts])


def _boxes(steps: Sequence[Step], corners: np.ndarray, size: Pair) -> dict[int, _Boxes]:
    """The box that each patch can change, for the steps in which boxes save work."""
    reaches = reach(steps, 0), reach(steps, 1)
    boxes: dict[int, _Boxes] = {}
    for position in local_steps(steps):
        extents = []
        for axis in (0, 1):
            starts, which = np.unique(corners[:, axis], return_inverse=True)
            hit = np.max(reaches[axis][position][:, starts[:, None] + np.arange(size[axis])], axis=-1)
            first = hit.argmax(axis=0)
            extents.append(
                np.stack([first, (len(hit) - hit[::-1].argmax(axis=0) - first) * hit.any(0)])[:, which]
            )
        box, step = _Boxes(*np.stack(extents, axis=-1).astype(np.int32)), steps[position]
        if not position or (
            all(i in boxes for i in step.inputs)
            and box.areas.mean() < _NEARLY_ALL * math.prod(step.shape[:2])
        ):
            boxes[position] = box
    return boxes


class _Plan:
    """The compiled computation for one grid of patches, and the indices that drive it."""

    def __init__(self, steps: Sequence[Step], corners: np.ndarray, size: Pair, batch_size: int) -> None:
        self.steps, self.boxes = steps, _boxes(steps, corners, size)
        self.whole = frontier(steps, list(self.boxes))
        each = {
            p: cost(steps, p) / math.prod(steps[p].shape[:2]) * box.areas for p, box in self.boxes.items()
        }
        self.saving = sum(cost(steps, p) * len(corners) - work.sum() for p, work in each.items())
        self.gathered = {
            (position, source)
            for position, box in self.boxes.items()
            for source in steps[position].inputs
            if not (steps[position].pointwise and box.same_as(self.boxes[source]))
        }
        # Patches are dealt out like cards, so that all batches have about the same number of rows.
        by_work, count = np.argsort(sum(each.values()), kind="stable"), -(-len(corners) // batch_size)
        self.groups = [by_work[start::count] for start in range(count)]
        self.untouched = backend.compile_function(self._untouched)
        self.logits = backend.compile_function(self._logits)

    def _untouched(self, weights: Sequence[Weights], image: Tensor) -> tuple[Tensor, dict[int, Tensor]]:
        values = run(self.steps, weights, {0: image})
        read = {source for _, source in self.gathered} | set(self.whole)
        return values[len(self.steps) - 1], {position: values[position] for position in sorted(read)}

    def indices(self, copies: np.ndarray) -> list[np.ndarray]:
        """The index arrays that `_logits` uses, in its order."""
        indices = []
        for position in list(self.boxes)[1:]:
            step, box = self.steps[position], self.boxes[position][copies]
            for source in (i for i in step.inputs if (position, i) in self.gathered):
                shape, window = self.steps[source].shape, step.window or Window()
                copy, y, x = box.pixels()
                span = None
                if step.kind == "winograd":
                    tiles, span = box.tiles(), winograd.SPAN
                    (down, i), (across, j) = (
                        np.divmod(v, winograd.TILE) for v in (np.stack([y, x]) - box.start[copy].T)
                    )
                    tile = tiles.first_rows[copy] + down * tiles.size[copy, 1] + across
                    indices.append(np.stack([i * winograd.TILE + j, tile], axis=1).astype(np.int32))
                    copy, down, across = tiles.pixels()
                    y, x = np.stack([down, across]) * winograd.TILE + box.start[copy].T
                ys, xs = taps(window, 0, y, span), taps(window, 1, x, span)
                indices.append(self.boxes[source][copies].locate(shape, copy, ys, xs))
        for position in self.whole:
            shape = self.steps[position].shape
            ys, xs = (np.tile(np.arange(side, dtype=np.int32), (len(copies), 1)) for side in shape[:2])
            indices.append(self.boxes[position][copies].locate(shape, np.arange(len(copies)), ys, xs))
        return indices

    def padded(self, arrays: list[np.ndarray]) -> list[np.ndarray]:
        """`arrays` with idle rows: two rows at least, and as many in each batch if that spares compiling."""
        lengths = self._longest if backend.compiles_each_shape() else [len(array) for array in arrays]
        return [
            np.pad(a, ((0, max(n, 2) - len(a)), (0, 0))) if len(a) < max(n, 2) else a
            for a, n in zip(arrays, lengths, strict=True)
        ]

    @cached_property
    def _longest(self) -> list[int]:
        lengths = [
            [self.boxes[0][copies].areas.sum(), *map(len, self.indices(copies))] for copies in self.groups
        ]
        return np.max(lengths, axis=0).tolist()

    def _logits(
        self, constants: tuple[Sequence[Weights], dict[int, Tensor]], fill: Tensor, *arrays: Tensor
    ) -> Tensor:
        (weights, untouched), indices = constants, iter(arrays)
        changed = {0: fill}
        for position in list(self.boxes)[1:]:
            step = self.steps[position]
            if step.pointwise:
                inputs = [
                    backend.take_rows(_table(untouched[i], changed[i]), next(indices)[:, 0])
                    if (position, i) in self.gathered
                    else changed[i]
                    for i in step.inputs
                ]
                if step.kind == "conv":
                    output = dense(weights[position], inputs[0])
                else:
                    output = step.function(weights[position], *(_as_images(rows) for rows in inputs))
            else:
                (source,) = step.inputs
                table = _table(
                    untouched[source], changed[source], -np.inf if step.kind == "max_pool" else 0.0
                )
                output = _windowed(
                    step, weights[position], table, indices, math.prod(self.steps[source].shape[:2])
                )
            changed[position] = output
        known = dict.fromkeys(self.boxes)
        for position in self.whole:
            pixels = backend.take_rows(_table(untouched[position], changed[position]), next(indices))
            known[position] = ops.reshape(pixels, (-1, *self.steps[position].shape))
        return run(self.steps, weights, known)[len(self.steps) - 1]


def _as_images(rows: Tensor) -> Tensor:
    return rows if len(rows.shape) == 4 else ops.reshape(rows, (-1, 1, 1, rows.shape[-1]))


def _windowed(
    step: Step, weights: Weights, table: Tensor, indices: Iterator[Tensor], padding_row: int
) -> Tensor:
    """The changed rows of a convolution, pooling or padding step, from the table of its input."""
    if step.kind == "winograd":
        places, tiles = next(indices), next(indices)
        pixels = winograd.multiply_tiles(weights[0], backend.take_rows(table, ops.transpose(tiles)))
        return ops.add(
            backend.take_rows(pixels, places[:, 0] * ops.shape(tiles)[0] + places[:, 1]), weights[1]
        )
    index = next(indices)
    read = backend.take_rows(table, index)  # (rows, taps, channels)
    if step.kind == "conv":
        return dense(weights, read)
    if step.kind == "depthwise":
        assert step.window
        patches = ops.reshape(read, (-1, *step.window.size, read.shape[-1]))
        return convolve("depthwise", Window(step.window.size), weights, patches)
    if step.kind == "average_pool":
        return ops.sum(read, axis=1) / ops.sum(
            ops.cast(index != padding_row, "float32"), axis=1, keepdims=True
        )
    return ops.max(read, axis=1)


def _incremental(
    network: Network, plan: _Plan, image: np.ndarray, fill: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    weights = network.weights()
    logits, untouched = plan.untouched(weights, image[None])
    drops = np.empty((len(plan.boxes[0].areas), len(targets)), np.float32)
    for copies in plan.groups:
        _, y, x = plan.boxes[0][copies].pixels()
        arrays = plan.padded([fill[y, x].astype(np.float32), *plan.indices(copies)])
        patched = plan.logits((weights, untouched), *arrays)
        drops[copies] = ops.convert_to_numpy(logits - patched)[: len(copies), targets]
    return drops


def logit_drops(
    network: Network,
    image: np.ndarray,
    fill: np.ndarray,
    corners: np.ndarray,
    size: Pair,
    targets: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    """How far the targets' logits fall (patches, K) when the patch at each corner is taken from `fill`."""
    key = (_Plan, corners.tobytes(), size, batch_size)
    plan = network.remember(key, lambda: _Plan(network.steps(), corners, size, batch_size))
    if plan.saving >= WORTH_COMPILING:
        return _incremental(network, plan, image, fill, targets)

    def patched(part: slice) -> np.ndarray:
        copies = np.repeat(image[None], part.stop - part.start, axis=0)
        for copy, (top, left) in zip(copies, corners[part], strict=True):
            box = np.s_[top : top + size[0], left : left + size[1]]
            copy[box] = fill[box]
        return copies

    return network.logits(image[None])[:, targets] - network.logits_of(
        patched, len(corners), batch_size, targets
    )
