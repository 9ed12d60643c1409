"""Read any Keras model as one flat list of calls, through public Keras functions alone."""

import functools
import inspect
import weakref
from dataclasses import dataclass, field
from typing import Any

import keras
from keras import tree

from heatcheck.errors import InputError


@dataclass(frozen=True)
class Call:
    """One use of a layer or a `keras.ops` operation. `inputs` and `outputs` number the graph's tensors."""

    path: str
    operation: Any
    arguments: tuple[tuple, dict]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    shapes: tuple[tuple[int, ...], ...]

    def __call__(self, *tensors: Any) -> Any:
        """Call the operation on `tensors` in inference mode."""
        remaining = iter(tensors)
        args, kwargs = tree.map_structure(lambda a: next(remaining) if _is_symbolic(a) else a, self.arguments)
        return self.operation(*args, **(kwargs | _inference(self.operation)))


@dataclass
class Graph:
    """Calls in an order in which they can run. Tensor 0 is the input; `names` maps layer paths to tensors."""

    calls: list[Call] = field(default_factory=list)
    names: dict[str, int] = field(default_factory=dict)
    output: int = 0


def _is_symbolic(value: Any) -> bool:
    return isinstance(value, keras.KerasTensor)


def _inference(operation: Any) -> dict[str, bool]:
    return {"training": False} if "training" in inspect.signature(operation.call).parameters else {}


class _StandIn(keras.Operation):
    """Takes a layer's place in the copied graph, so that the caller's layers record no new calls."""

    def __init__(self) -> None:
        super().__init__()
        self.result: Any = None

    def compute_output_spec(self, *tensors: Any) -> Any:
        return tree.map_structure(lambda t: keras.KerasTensor(t.shape, t.dtype), self.result)


def _as_functional(model: keras.Model, args: tuple, kwargs: dict) -> keras.Model | None:
    """A plain functional model that computes `model(*args)`, or None if its code hides the graph."""
    if len(args) != 1 or any(_is_symbolic(value) for value in tree.flatten(kwargs)):
        return None
    if isinstance(model, keras.Function) and type(model).call is _functional_call():
        return keras.Model(model.input, model.output)
    inputs = tree.map_structure(lambda t: keras.Input(batch_shape=t.shape, dtype=t.dtype), args[0])
    try:
        return keras.Model(inputs, model.call(inputs, **(kwargs | _inference(model))))
    except Exception:  # A subclass may run any code, and backend operations refuse symbolic tensors.
        return None


@functools.cache
def _functional_call() -> Any:
    """The `call` of an ordinary functional model, whose class Keras does not export."""
    x = keras.Input((1,))
    return type(keras.Model(x, x + 1)).call


class _Tracer:
    def __init__(self, image: keras.KerasTensor) -> None:
        self.graph = Graph()
        self.numbers = {image.name: 0}
        self.count = 1

    def visit(self, operation: Any, path: str, args: tuple, kwargs: dict) -> Any:
        result = self._inline(operation, path, args, kwargs)
        if result is None:
            result = self._record(operation, path, args, kwargs)
        if path and _is_symbolic(result):
            self.graph.names[path] = self.numbers[result.name]
        return result

    def _inline(self, model: Any, path: str, args: tuple, kwargs: dict) -> Any:
        def inner(operation: Any, *args: Any, **kwargs: Any) -> Any:
            return self.visit(operation, f"{path}/{operation.name}".lstrip("/"), args, kwargs)

        if isinstance(model, keras.Sequential) and type(model).call is keras.Sequential.call:
            x = args[0]
            for layer in model.layers:
                x = inner(layer, x)
            return x
        functional = _as_functional(model, args, kwargs) if isinstance(model, keras.Model) else None
        if functional is None:
            return None
        given = tree.flatten(args[0])
        fresh = [keras.Input(batch_shape=t.shape, dtype=t.dtype) for t in given]
        self.numbers |= {new.name: self.numbers[old.name] for new, old in zip(fresh, given, strict=True)}
        copy = keras.models.clone_model(
            functional,
            input_tensors=tree.pack_sequence_as(functional.input, fresh),
            clone_function=lambda operation: operation,
            call_function=inner,
        )
        result = self._stand_in(copy.output, given)
        for new, old in zip(tree.flatten(result), tree.flatten(copy.output), strict=True):
            self.numbers[new.name] = self.numbers[old.name]
        return result[0] if isinstance(result, list | tuple) and len(result) == 1 else result

    @staticmethod
    def _stand_in(result: Any, tensors: list) -> Any:
        stand_in = _StandIn()
        stand_in.result = result
        return stand_in(*tensors)

    def _record(self, operation: Any, path: str, args: tuple, kwargs: dict) -> Any:
        kwargs = {key: value for key, value in kwargs.items() if not (key == "mask" and _is_empty(value))}
        tensors = [value for value in tree.flatten((args, kwargs)) if _is_symbolic(value)]
        result = self._stand_in(operation.compute_output_spec(*args, **kwargs), tensors)
        outputs = tree.flatten(result)
        numbers = tuple(range(self.count, self.count + len(outputs)))
        self.count += len(outputs)
        self.numbers |= {tensor.name: number for tensor, number in zip(outputs, numbers, strict=True)}
        self.graph.calls.append(
            Call(
                path or operation.name,
                operation if path else weakref.proxy(operation),  # The graph must not keep its model alive.
                (args, kwargs),
                tuple(self.numbers[tensor.name] for tensor in tensors),
                numbers,
                tuple(tuple(tensor.shape[1:]) for tensor in outputs),
            )
        )
        return result


def _is_empty(value: Any) -> bool:
    return all(item is None for item in tree.flatten(value))


def trace(model: keras.Model, shape: tuple[int, ...]) -> Graph:
    """The calls that `model` makes on images of `shape` (H, W, C), with nested models opened up."""
    image = keras.Input(shape, dtype="float32")
    tracer = _Tracer(image)
    outputs = tree.flatten(tracer.visit(model, "", (image,), {}))
    if len(outputs) != 1:
        raise InputError(f"The model has {len(outputs)} outputs; expected one, with a score for each class.")
    tracer.graph.output = tracer.numbers[outputs[0].name]
    return tracer.graph
