"""Find the logits among a model's steps."""

from collections.abc import Sequence
from dataclasses import replace

import keras
import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.models.steps import Step, Weights, run

_FINAL = {"softmax": "softmax", "log_softmax": "softmax", "sigmoid": "sigmoid"}


def _hidden_activation(model: keras.Model, steps: Sequence[Step]) -> str | None:
    """The activation inside a last step that cannot be opened: as the backend saw it, or by its outputs."""
    seen = []

    def forward(weights: Sequence[Weights], images: Tensor) -> Tensor:
        output = run(steps, weights, {0: images})[len(steps) - 1]
        seen.append(backend.final_activation(output))
        return output

    probe = np.random.default_rng(0).random((2, *steps[0].shape), dtype=np.float32)
    outputs = backend.compile_function(forward)([step.weights() for step in steps], probe)
    outputs = ops.convert_to_numpy(outputs).reshape(2, -1)
    if seen[0]:
        return seen[0][0]
    if outputs.min() < 0 or outputs.max() > 1:
        return None
    last = model
    while getattr(last, "layers", None):
        last = last.layers[-1]
    if getattr(last, "activation", None) is keras.activations.sigmoid:
        return "sigmoid"
    return "softmax" if outputs.shape[1] > 1 and np.allclose(outputs.sum(axis=1), 1, atol=1e-2) else None


def _undone(step: Step, activation: str) -> Step:
    def function(weights: Weights, *inputs: Tensor) -> Tensor:
        output = step.function(weights, *inputs)
        if final := backend.final_activation(output):
            return ops.cast(final[1], "float32")
        tiny = np.finfo(np.float32).tiny
        log = ops.log(ops.maximum(output, tiny))
        return log if activation == "softmax" else log - ops.log(ops.maximum(1 - output, tiny))

    return replace(step, function=function)


def end_in_logits(
    model: keras.Model, steps: Sequence[Step], output: int
) -> tuple[list[Step], str | None, int]:
    """Steps that end in logits (N, classes), the activation that was removed, and the number of output units.

    One output unit becomes two classes, the first with the negated logit.
    """
    steps, shape = list(steps[: output + 1]), steps[output].shape
    if None in shape or sum(length > 1 for length in shape) > 1:
        raise InputError(
            f"The model's output has shape {shape} for one image; expected a score for each class."
        )
    units = int(np.prod(shape))
    while steps[output].kind == "reshape":
        output = steps[output].inputs[0]
    last = steps[output]
    activation = _FINAL.get(last.detail)
    if activation:
        output = last.inputs[0]
    elif last.kind == "opaque" and (activation := _hidden_activation(model, steps)):
        steps[output] = _undone(last, activation)

    def columns(weights: Weights, x: Tensor) -> Tensor:
        x = ops.reshape(x, (-1, units))
        return ops.concatenate([-x, x], axis=1) if units == 1 else x

    steps.append(Step("linear", "logits", (output,), (max(units, 2),), columns))
    return steps, activation, units
