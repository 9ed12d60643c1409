"""Plain forward passes over images that do not fit in memory together."""

import time
from collections.abc import Callable

import keras
import numpy as np

from heatcheck.parallel import each


def predict(model: keras.Model, inputs: Callable, count: int, what: str, batch_size: int = 8) -> np.ndarray:
    """The model's output for `inputs(indices)`, a batch at a time."""
    batches = np.array_split(np.arange(count), -(-count // batch_size))
    return np.concatenate([model.predict_on_batch(one) for one in each(inputs, batches, 1, what, "batch")])


def latency(model: keras.Model, images: np.ndarray) -> float:
    """Median seconds an image, after a call that compiles. Give several: oneDNN is very slow on one alone."""
    times = []
    for _ in range(4):
        started = time.perf_counter()
        model.predict_on_batch(images)
        times.append(time.perf_counter() - started)
    return float(np.median(times[1:])) / len(images)
