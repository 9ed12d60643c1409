"""A model at one image size: its steps, its current weights, and the functions compiled from them."""

import copy
import difflib
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any

import keras
import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.errors import InputError
from heatcheck.models.folding import fold
from heatcheck.models.graph import trace
from heatcheck.models.logits import end_in_logits
from heatcheck.models.lowering import lower
from heatcheck.models.steps import Step, Weights, run

_PIXELS_IN_A_BATCH = 8 * 224 * 224
_UNFOLDED = -1  # Stands for a layer, and selects the steps in which every layer survives.


def batches(count: int, size: int) -> Iterator[slice]:
    """Cut `count` items into the fewest runs of at most `size`, as equal as they can be."""
    size = -(-count // -(-count // size)) if count else 1
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def _forward(steps: Sequence[Step], weights: Sequence[Weights], images: Tensor) -> Tensor:
    return run(steps, weights, {0: images})[len(steps) - 1]


class Network:
    """Weights are arguments of every compiled function, so new weights need no new compilation."""

    def __init__(self, model: keras.Model, shape: tuple[int, ...]) -> None:
        self.shape = shape
        steps, self._names, output = lower(trace(model, shape), shape)
        self._unfolded, self.activation, self.units = end_in_logits(model, steps, output)
        self.classes = max(self.units, 2)
        self._programs: dict[int | None, tuple[list[Step], dict[int, int]]] = {None: fold(self._unfolded)}
        self._programs[_UNFOLDED] = self._unfolded, {i: i for i in range(len(self._unfolded))}
        self._functions: dict[Hashable, Any] = {}
        self._variables = list(model.weights)
        self._adopt([backend.snapshot(variable) for variable in self._variables])

    def _adopt(self, values: list[Tensor]) -> None:
        self._values = values
        self._weights: dict[int | None, list[Weights]] = {}
        self._randomised: dict[int, Network] = {}

    def refresh(self) -> None:
        """Notice weights that have changed since the last call."""
        if not all(map(backend.unchanged, self._variables, self._values)):
            self._adopt([backend.snapshot(variable) for variable in self._variables])

    def randomised(self, seed: int) -> "Network":
        """This network with every kernel drawn afresh from a normal distribution of the same magnitude."""

        def redraw(value: Tensor) -> Tensor:
            if len(value.shape) < 2 or not keras.backend.is_float_dtype(value.dtype):
                return value
            noise = ops.convert_to_tensor(rng.standard_normal(tuple(value.shape), np.float32), value.dtype)
            return noise * ops.sqrt(ops.mean(ops.square(value)))

        if seed not in self._randomised:
            rng = np.random.default_rng(seed)
            twin = copy.copy(self)
            twin._adopt([redraw(value) for value in self._values])
            self._randomised = {seed: twin}
        return self._randomised[seed]

    def _program_key(self, layer: int | None) -> int | None:
        if layer is None or layer in self._programs[None][1]:
            return None
        if layer not in self._programs:
            self._programs[layer] = fold(self._unfolded, keep=layer)
        return layer

    def steps(self, layer: int | None = None) -> list[Step]:
        """The folded steps, among which the output of `layer` survives."""
        return self._programs[self._program_key(layer)][0]

    def position(self, layer: int) -> int:
        """Where `layer` is in `steps(layer)`."""
        return self._programs[self._program_key(layer)][1][layer]

    def taps(self, layers: Sequence[int]) -> tuple[int | None, tuple[int, ...]]:
        """What to pass as `layer` for steps among which all `layers` survive, and their positions there."""
        key = None if self._programs[None][1].keys() >= set(layers) else _UNFOLDED
        return key, tuple(self._programs[key][1][layer] for layer in layers)

    def weights(self, layer: int | None = None) -> list[Weights]:
        """The weights of each of `steps(layer)`."""
        key = self._program_key(layer)
        if key not in self._weights:
            with keras.StatelessScope(list(zip(self._variables, self._values, strict=True))):
                self._weights[key] = [step.weights() for step in self.steps(layer)]
        return self._weights[key]

    def _feature_maps(self) -> dict[str, int]:
        return {
            path: position
            for path, position in self._names.items()
            if 0 < position < len(self._unfolded) - 1 and len(self._unfolded[position].shape) == 3
        }

    def stages(self) -> list[str]:
        """The last feature map of each size that no connection skips, from shallow to deep.

        Padding and pooling add nothing to the map before them, and do not count.
        """
        names = {position: path for path, position in reversed(self._feature_maps().items())}
        last_reader = {source: i for i, step in enumerate(self._unfolded) for source in step.inputs}
        stages, reach, learnt = {}, 0, False
        for position, step in enumerate(self._unfolded):
            learnt |= step.kind in ("conv", "depthwise")
            counts = learnt and position in names and step.kind not in ("pad", "max_pool", "average_pool")
            if counts and reach <= position and step.shape[:2] != (1, 1):
                stages[step.shape[:2]] = position
            reach = max(reach, last_reader.get(position, 0))
        return [names[position] for position in sorted(stages.values()) or [self.find_layer(None)]]

    def find_layer(self, name: str | None) -> int:
        """The feature map called `name` (a path such as "backbone/conv", or its end); by default the last."""
        maps = self._feature_maps()
        if name is None:
            spatial = [position for position in maps.values() if self._unfolded[position].shape[:2] != (1, 1)]
            if not spatial:
                raise InputError(
                    "This method needs an inner layer with a spatial feature map, and none can be reached in "
                    "this model. Use a method that needs none, such as occlusion or integrated_gradients."
                )
            return max(spatial)
        paths = [name] if name in self._names else [path for path in self._names if path.endswith(f"/{name}")]
        if len(paths) > 1:
            raise InputError(f"Several layers are called {name!r}; choose one of {', '.join(paths)}.")
        if not paths:
            near = difflib.get_close_matches(str(name), maps, cutoff=0.3) or list(maps)[-3:]
            raise InputError(
                f"No layer {name!r} can be reached. Feature maps include: {', '.join(near) or 'none'}."
            )
        if paths[0] not in maps:
            raise InputError(f"Layer {name!r} does not give an inner feature map of shape (H, W, channels).")
        return maps[paths[0]]

    def remember(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """`make()`, computed once for this model and image size. It must not depend on the weights."""
        if key not in self._functions:
            self._functions[key] = make()
        return self._functions[key]

    def compiled(self, function: Callable[..., Any], *settings: Hashable, layer: int | None = None) -> Any:
        """`function(steps, weights, *settings, *arrays)` as a compiled function of the arrays alone."""
        steps = self.steps(layer)
        compiled = self.remember(
            (function, settings, layer),
            lambda: backend.compile_function(
                lambda weights, *arrays: function(steps, weights, *settings, *arrays)
            ),
        )
        weights = self.weights(layer)
        return lambda *arrays: compiled(weights, *arrays)

    def batch_size(self, requested: int | None) -> int:
        """`requested`, or by default as many images as hold the pixels of 8 at 224 px."""
        if requested is None:
            return int(np.clip(_PIXELS_IN_A_BATCH // (self.shape[0] * self.shape[1]), 1, 256))
        if not isinstance(requested, int | np.integer) or requested < 1:
            raise InputError(f"batch_size must be a positive whole number; got {requested!r}.")
        return int(requested)

    def logits_of(
        self,
        make: Callable[[slice], np.ndarray],
        count: int,
        batch_size: int | None,
        classes: np.ndarray | None = None,
    ) -> np.ndarray:
        """Logits (count, classes) of images that `make` builds one batch at a time."""
        forward = self.compiled(_forward)
        classes = np.arange(self.classes) if classes is None else classes
        logits = np.empty((count, len(classes)), np.float32)
        for part in batches(count, self.batch_size(batch_size)):
            logits[part] = ops.convert_to_numpy(forward(np.asarray(make(part), np.float32)))[:, classes]
        return logits

    def logits(self, images: np.ndarray, batch_size: int | None = None) -> np.ndarray:
        return self.logits_of(images.__getitem__, len(images), batch_size)


def _structure(layers: Iterable[Any]) -> list[Any]:
    """What a user may change about a built model, other than its weights' values."""
    return [
        (layer, getattr(layer, "activation", None), _structure(getattr(layer, "layers", ())))
        for layer in layers
    ]


# An entry goes when its model does, and the model itself is never written to.
_NETWORKS: weakref.WeakKeyDictionary[keras.Model, tuple[Any, dict]] = weakref.WeakKeyDictionary()


def network_of(model: keras.Model, shape: tuple[int, ...]) -> Network:
    """The model's network for images of `shape`, with the weights that the model has now."""
    structure = _structure(model.layers), len(model.weights)
    if model not in _NETWORKS or _NETWORKS[model][0] != structure:
        _NETWORKS[model] = structure, {}
    networks = _NETWORKS[model][1]
    if shape in networks:
        networks[shape].refresh()
    else:
        networks[shape] = Network(model, shape)
    return networks[shape]
