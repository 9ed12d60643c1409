"""Logits of many copies of one image in which whole superpixels are switched off.

A pixel of an early feature map sees only a few superpixels, so it takes only a few values, however many
copies there are. A small set of passes through the early steps meets all those values. Each copy then looks
its feature map up, pixel by pixel, and runs the later steps alone. The result is exact.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from keras import ops

from heatcheck.backend import Tensor
from heatcheck.models.locality import WORTH_COMPILING, cost, frontier, local_steps, reach
from heatcheck.models.network import Network, batches
from heatcheck.models.steps import Step, Weights, run

_TABLE_IN_BATCHES = 4  # The table may be this many times the size of a batch's largest feature map.


@dataclass(frozen=True)
class _Cut:
    """A step through which everything passes, and the passes that meet every value of its pixels."""

    position: int
    sees: np.ndarray  # (pixels, superpixels)
    passes: np.ndarray  # (passes, superpixels): which are kept.

    @property
    def variants(self) -> np.ndarray:
        return 2 ** self.sees.sum(axis=1)

    def rows(self, kept: np.ndarray) -> np.ndarray:
        """For each copy and pixel, the table's row: the superpixels that the pixel sees spell its number."""
        digits = np.where(self.sees, 2.0 ** (np.cumsum(self.sees, axis=1) - 1), 0)
        return (kept @ digits.T + np.cumsum(self.variants) - self.variants).astype(np.int32)


def _covering_passes(sees: np.ndarray, bits: int) -> np.ndarray | None:
    """2**bits coalitions among which each pixel's superpixels take every on-off pattern, if such are found.

    Each superpixel gets a binary vector, linearly independent of those seen with it, and is kept in the
    passes whose number has an odd overlap with that vector.
    """
    groups, numbers = np.unique(sees, axis=0), np.arange(2**bits)
    spans = np.tile(numbers == 0, (len(groups), 1))
    vectors = np.zeros(sees.shape[1], int)
    for player in np.argsort(-(groups.sum(axis=1) @ groups), kind="stable"):
        member = groups[:, player]
        taken = spans[member].any(axis=0)
        if taken.all():
            return None
        vectors[player] = taken.argmin()
        spans[member] |= spans[member][:, numbers ^ vectors[player]]
    return np.bitwise_count(numbers[:, None] & vectors) % 2 == 1


def _bottlenecks(steps: Sequence[Step]) -> list[tuple[int, np.ndarray, np.ndarray]]:
    """Local steps that nothing bypasses, each with the image rows and columns that its own depend on."""
    rows, columns = reach(steps, 0), reach(steps, 1)
    return [
        (position, rows[position].astype(np.float32), columns[position].astype(np.float32))
        for count, position in enumerate(local_steps(steps))
        if count == position and frontier(steps, range(position + 1)) == [position]
    ][1:]


def _cuts(network: Network, labels: np.ndarray, copies: int, batch_size: int) -> Iterator[tuple[float, _Cut]]:
    """The cuts whose table fits in memory, each with the work that it saves."""
    steps = network.steps()
    costs = np.cumsum([cost(steps, position) for position in range(len(steps))])
    room = _TABLE_IN_BATCHES * batch_size * max(math.prod(steps[p].shape) for p in local_steps(steps))
    for position, rows, columns in network.remember(_bottlenecks, lambda: _bottlenecks(steps)):
        if costs[position] * copies < WORTH_COMPILING or costs[position] < costs[-1] / 10:
            continue
        sees = np.stack(
            [(rows @ (labels == player) @ columns.T).ravel() > 0 for player in range(labels.max() + 1)],
            axis=1,
        )
        most = int(sees.sum(axis=1).max())
        if 2**most >= copies:
            return
        if (2 ** sees.sum(axis=1)).sum() * steps[position].shape[-1] > room:
            continue
        for bits in range(most, (copies - 1).bit_length()):
            if (passes := _covering_passes(sees, bits)) is not None:
                yield costs[position] * (copies - len(passes)), _Cut(position, sees, passes)
                break


def _early(steps: Sequence[Step], weights: Sequence[Weights], position: int, images: Tensor) -> Tensor:
    return run(steps, weights, {0: images}, until=position)[position]


def _late(steps: Sequence[Step], weights: Sequence[Weights], position: int, features: Tensor) -> Tensor:
    return run(steps, weights, dict.fromkeys(range(position)) | {position: features})[len(steps) - 1]


def coalition_logits(
    network: Network,
    image: np.ndarray,
    fill: np.ndarray,
    labels: np.ndarray,
    kept: np.ndarray,
    targets: np.ndarray,
    batch_size: int,
) -> np.ndarray:
    """The targets' logits (copies, K) with the superpixels outside each row of `kept` taken from `fill`."""

    def copies(coalitions: np.ndarray) -> np.ndarray:
        return np.where(coalitions[:, labels, None], image, fill.astype(np.float32))

    options = _cuts(network, labels, len(kept), batch_size) if len(kept) > 2 * batch_size else ()
    saving, cut = max(options, key=lambda option: option[0], default=(0, None))
    if cut is None or saving < WORTH_COMPILING:
        return network.logits_of(lambda part: copies(kept[part]), len(kept), batch_size, targets)

    shape = network.steps()[cut.position].shape
    early, late = network.compiled(_early, cut.position), network.compiled(_late, cut.position)
    table = np.empty((cut.variants.sum(), shape[-1]), np.float32)
    for part in batches(len(cut.passes), batch_size):
        features = ops.convert_to_numpy(early(copies(cut.passes[part])))
        table[cut.rows(cut.passes[part]).ravel()] = features.reshape(-1, shape[-1])
    logits = np.empty((len(kept), len(targets)), np.float32)
    for part in batches(len(kept), batch_size):
        features = table.take(cut.rows(kept[part]), axis=0).reshape(-1, *shape)
        logits[part] = ops.convert_to_numpy(late(features))[:, targets]
    return logits
