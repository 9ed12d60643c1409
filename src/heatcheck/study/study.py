"""A whole study, and the training runs that it implies."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, unknown
from heatcheck.study.data import Data, External, Images, Input
from heatcheck.study.models import Balancing, Heatmaps, Model, Precision
from heatcheck.study.outputs import Claim, Figure, Table


class Run(NamedTuple):
    """One trained network. `repeat` counts the seeds from 1."""

    model: str
    balancing: Balancing
    repeat: int = 1

    def __str__(self) -> str:
        return f"{self.model}-{self.balancing}-{self.repeat}"


class Study(Settings):
    title: str
    citation: str = ""
    basis: Literal["paper", "reduced", "stand-in"] = "paper"
    seed: NonNegativeInt = Field(default=42, lt=2**31)
    threads: PositiveInt = 1
    precision: Precision = "auto"
    resamples: int = Field(default=2000, ge=200, le=100_000)
    data: dict[Name, Data] = Field(min_length=1)
    models: dict[Name, Model] = Field(min_length=1)
    external: dict[Name, External] = {}
    heatmaps: Heatmaps | None = Heatmaps()
    tables: dict[Name, Table] = {}
    figures: dict[Name, Figure] = {}
    claims: list[Claim] = []
    assumptions: list[str] = []
    deviations: list[str] = []
    scales: dict[Name, dict[str, Any]] = {}

    @property
    def sets(self) -> dict[str, Images]:
        """All image sets, external ones included."""
        return {**self.data, **self.external}

    def data_of(self, model: str) -> str:
        return self.models[model].data or next(iter(self.data))

    def inputs(self, data: str) -> dict[str, Input]:
        """The distinct ways in which a data set is preprocessed."""
        return {m.input.name: m.input for name, m in self.models.items() if self.data_of(name) == data}

    def repeats(self, model: str, balancing: Balancing | None = None) -> list[Run]:
        """The runs that differ only in their seed; by default of the model's first strategy."""
        settings = self.models[model]
        balancing = balancing or settings.balancing[0]
        seeds = settings.seeds if isinstance(settings.seeds, int) else settings.seeds.get(balancing, 1)
        return [Run(model, balancing, repeat + 1) for repeat in range(seeds)]

    @property
    def variants(self) -> list[Run]:
        """The first run of each model and strategy."""
        return [Run(name, balancing) for name, model in self.models.items() for balancing in model.balancing]

    @property
    def runs(self) -> list[Run]:
        return [run for variant in self.variants for run in self.repeats(variant.model, variant.balancing)]

    def explained(self, model: str) -> list[Run]:
        return self.repeats(model)[: self.heatmaps.seeds] if self.heatmaps else []

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        if shared := self.data.keys() & self.external.keys():
            raise ValueError(f"{shared.pop()!r} names both a data set and an external set")
        if len({model.title or name for name, model in self.models.items()}) < len(self.models):
            raise ValueError("models: two have the same title, and tables could not tell them apart")
        for name, model in self.models.items():
            if model.data is None and len(self.data) > 1:
                raise ValueError(f"models.{name}: say which 'data' it is trained on")
            if self.data_of(name) not in self.data:
                raise ValueError(f"models.{name}.data: {unknown('data set', model.data, self.data)}")
        users = {f"external.{name}": one.models for name, one in self.external.items()}
        users |= {f"figures.{name}": one.models or [] for name, one in self.figures.items()}
        for place, names in users.items():
            for name in set(names) - self.models.keys():
                raise ValueError(f"{place}.models: {unknown('model', name, self.models)}")
        for name, external in self.external.items():
            if len({self.data_of(model) for model in external.models}) > 1:
                raise ValueError(f"external.{name}.models: these are trained on different data sets")
            classes = self.data[self.data_of(external.models[0])].classes
            if sorted(label for match in external.classes.values() for label in match.ours) != sorted(
                classes
            ):
                raise ValueError(f"external.{name}.classes: list each of {classes} under 'ours' exactly once")
        return self
