"""One-at-a-time sweeps, as further models and heatmaps. Equal points are computed once."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

from pydantic import Field

from heatcheck.study.base import Name, Settings, changed
from heatcheck.study.heatmaps import Heatmaps
from heatcheck.study.models import Model


class Sweep(Settings):
    """Each key of `vary` is a setting of the model, such as `training.epochs`, or an option of `method`.

    For all points, `start` changes the model, `options` the method, and `heatmaps` the study's `heatmaps`.
    """

    title: str | None = None
    model: Name
    start: dict[str, Any] = {}
    method: Name | None = None
    options: dict[str, Any] = {}
    heatmaps: dict[str, Any] = {}
    vary: dict[str, list[Any]] = Field(min_length=1)


class Point(NamedTuple):
    """`model` and `method` are the names under which a value's results are stored."""

    sweep: str
    setting: str
    value: Any
    model: str
    method: str | None
    of_model: bool


def _weights(model: Model) -> Any:
    """What decides a model's first runs."""
    return model.model_dump(exclude={"title", "also_on", "pli", "balancing"}), model.balancing[0]


def _name(models: dict[str, Model], model: Model, sweep: str) -> str:
    """The name of an equal model. If there is none, the model joins `models`."""
    for name, other in models.items():
        if _weights(other) == _weights(model) and model.pli in (None, other.pli):
            return name
    models[name := f"{sweep}__{len(models)}"] = model
    return name


def expand(
    name: str, sweep: Sweep, main: Heatmaps | None, models: dict[str, Model], batches: dict[str, Heatmaps]
) -> Iterator[Point]:
    """The sweep's points. What they need is added to `models` and `batches`."""
    origin, base, main = f"sweeps.{name}", models[sweep.model], main or Heatmaps()
    usual = {"method": sweep.method} | sweep.options
    needs_pli = sweep.method and main.variant({"methods": {name: usual}}, origin).explainers[name].uses_rules
    plain = {"title": None, "also_on": None, "balancing": base.balancing[:1]} | (
        {} if needs_pli else {"pli": None}
    )
    start = changed(changed(base, plain, origin), sweep.start, f"{origin}.start")
    wanted: dict[str, dict[str, Any]] = {}
    for setting, values in sweep.vary.items():
        of_model = setting.split(".")[0] in Model.model_fields or not sweep.method
        for value in values:
            change = reduce(lambda inner, key: {key: inner}, reversed(setting.split(".")), value)
            model = _name(models, changed(start, change, f"{origin}.vary") if of_model else start, name)
            label = None
            if sweep.method:
                options, methods = usual if of_model else usual | change, wanted.setdefault(model, {})
                label = next((key for key in methods if methods[key] == options), f"{name}__{len(methods)}")
                methods[label] = options
            yield Point(name, setting, value, model, label, of_model)
    for index, (model, methods) in enumerate(wanted.items()):
        bare = {
            "models": [model],
            "methods": methods,
            "perturbations": [],
            "properties": [],
            "reference_images": 0,
        }
        batches[f"{name}__{index}"] = main.variant(bare | sweep.heatmaps, f"{origin}.heatmaps")
