"""Optimisers with a learning rate for each layer, and an L2 penalty that a saved model does not carry."""

from fnmatch import fnmatchcase
from typing import Any

import keras

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.study.models import Training


class _Adam(keras.optimizers.Adam):
    def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
        index = self._get_variable_index(variable)
        slots = self._momentums[index], self._velocities[index]
        if not backend.fused_adam(self, variable, slots, gradient, learning_rate):
            super().update_step(gradient, variable, learning_rate)


def build_optimizer(model: keras.Model, settings: Training) -> keras.optimizers.Optimizer:
    """For the model's trainable variables, in their order."""
    for pattern in settings.rates:
        if not any(fnmatchcase(layer.name, pattern) for layer in model.layers):
            last = ", ".join([layer.name for layer in model.layers if layer.weights][-6:])
            raise InputError(f"rates: no layer's name matches {pattern!r}; the last are {last}")
    by_variable = {
        id(variable): next(
            (f for pattern, f in settings.rates.items() if fnmatchcase(layer.name, pattern)), 1
        )
        for layer in model.layers
        for variable in layer.trainable_variables
    }
    factors = [by_variable[id(variable)] for variable in model.trainable_variables]
    base: Any = _Adam if settings.optimizer == "adam" else keras.optimizers.SGD

    class Optimizer(base):
        def update_step(self, gradient: Tensor, variable: Any, learning_rate: Tensor) -> None:
            if settings.l2 and len(variable.shape) > 1:  # kernels, not biases or scales
                gradient = gradient + 2 * settings.l2 * variable
            super().update_step(
                gradient, variable, learning_rate * factors[self._get_variable_index(variable)]
            )

    return Optimizer(settings.learning_rate)
