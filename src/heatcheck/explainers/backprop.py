"""Gradients of chosen logits, inside compiled functions."""

from collections.abc import Callable, Sequence

from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.models.classifier import PREDICTED
from heatcheck.models.steps import Rule, Step, Weights, as_written, run


def logit_gradients(
    steps: Sequence[Step],
    weights: Sequence[Weights],
    known: dict[int, Tensor],
    position: int,
    targets: Tensor,
    *,
    rule: Rule = as_written,
    reduce: Callable[[Tensor], Tensor],
) -> Tensor:
    """`reduce(gradient)` of each target's logit with respect to step `position`, stacked on axis 1.

    `targets` is (N, K). One forward pass serves all K backward passes.
    """

    def rest(value: Tensor) -> Tensor:
        return run(steps, weights, known | {position: value}, rule=rule)[len(steps) - 1]

    logits, pull_back = backend.vjp(rest, known[position])
    predicted = ops.cast(ops.argmax(logits, axis=1), "int32")
    results = []
    for column in range(targets.shape[1]):
        target = ops.where(ops.equal(targets[:, column], PREDICTED), predicted, targets[:, column])
        results.append(reduce(pull_back(ops.one_hot(target, logits.shape[1], dtype="float32"))))
    return ops.stack(results, axis=1)


def channel_sum(x: Tensor) -> Tensor:
    return ops.sum(x, axis=-1)
