"""A whole study, and the training runs and heatmap jobs that it implies."""

from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, unknown
from heatcheck.study.data import Data, External, Images, Input
from heatcheck.study.heatmaps import MAIN, Explainer, Heatmaps
from heatcheck.study.models import DECIDERS, Model, Precision, Search, Segmenter
from heatcheck.study.outputs import Claim, Figure, Table
from heatcheck.study.report import Report
from heatcheck.study.runs import Run
from heatcheck.study.sweeps import Point, Sweep, expand


class _Expanded(NamedTuple):
    models: dict[str, Model]
    batches: dict[str, Heatmaps]
    points: list[Point]


class Study(Settings):
    title: str
    citation: str = ""
    basis: Literal["paper", "reduced", "stand-in"] = "paper"
    seed: NonNegativeInt = Field(default=42, lt=2**31)
    training_seed: NonNegativeInt | None = Field(default=None, lt=2**31)
    threads: PositiveInt = 1
    precision: Precision = "auto"
    resamples: int = Field(default=2000, ge=200, le=100_000)
    data: dict[Name, Data] = Field(min_length=1)
    segmenters: dict[Name, Segmenter] = {}
    texture_search: Search | None = None
    models: dict[Name, Model] = Field(min_length=1)
    external: dict[Name, External] = {}
    heatmaps: Heatmaps | None = Heatmaps()
    sweeps: dict[Name, Sweep] = {}
    report: Report = Report()
    standard: bool = True
    tables: dict[Name, Table] = {}
    figures: dict[Name, Figure] = {}
    claims: list[Claim] = []
    assumptions: list[str] = []
    deviations: list[str] = []
    scales: dict[Name, dict[str, Any]] = {}

    @cached_property
    def _expanded(self) -> _Expanded:
        models, main = dict(self.models), self.heatmaps
        changes = {MAIN: {}, **main.also} if main else {}
        batches = {name: main.variant(one, f"heatmaps.also.{name}") for name, one in changes.items() if main}
        sweeps = {name: sweep for name, sweep in self.sweeps.items() if sweep.model in self.models}
        points = [
            point for name, sweep in sweeps.items() for point in expand(name, sweep, main, models, batches)
        ]
        return _Expanded(models, batches, points)

    @property
    def trained(self) -> dict[str, Model]:
        """`models`, and those that the sweeps add."""
        return self._expanded.models

    @property
    def batches(self) -> dict[str, Heatmaps]:
        """The settings of each heatmap job."""
        return self._expanded.batches

    @property
    def points(self) -> list[Point]:
        return self._expanded.points

    @property
    def sets(self) -> dict[str, Images]:
        """All image sets, external ones included."""
        return {**self.data, **self.external}

    def data_of(self, model: str, on: str = "") -> str:
        return on if on in self.external else self.trained[model].data or next(iter(self.data))

    def inputs(self, data: str) -> dict[str, Input]:
        """The distinct ways in which a data set is preprocessed."""
        models = [model for name, model in self.trained.items() if self.data_of(name) == data]
        return {view.name: view for model in models for view in map(model.input_on, [None, *model.also_on])}

    def repeats(self, model: str, balancing: str | None = None, on: str = "") -> list[Run]:
        """The runs that differ only in their seed; by default of the model's first strategy."""
        settings = self.trained[model]
        strategy: Any = balancing or settings.balancing[0]
        seeds = settings.seeds if isinstance(settings.seeds, int) else settings.seeds.get(strategy, 1)
        return [Run(model, strategy, repeat + 1, on=on) for repeat in range(seeds)]

    def folds(self, run: Run) -> list[Run]:
        """The networks behind a run: one for each fold, or the run itself."""
        count = self.data[self.data_of(run.model)].split.folds
        return [run._replace(fold=fold + 1) for fold in range(count)] if count and not run.fold else [run]

    @property
    def variants(self) -> list[Run]:
        """The first run of each model and strategy."""
        return [Run(name, balancing) for name, model in self.models.items() for balancing in model.balancing]

    @property
    def classifiers(self) -> list[Run]:
        """`variants`, each followed by the classifiers that are built on it."""
        return [run._replace(on=on) for run in self.variants for on in ["", *self.deciders(run)]]

    @property
    def summarised(self) -> list[str]:
        return [name for name in self.report.models or self.models if name in self.models]

    @property
    def audited(self) -> list[str]:
        """The data sets that classifiers learn from."""
        return list(dict.fromkeys(map(self.data_of, self.models)))

    def first_network(self, model: str) -> Run:
        return self.folds(self.repeats(model)[0])[0]

    def deciders(self, run: Run) -> list[str]:
        model = self.trained[run.model]
        return list(DECIDERS) if model.pli and run.balancing == model.balancing[0] else []

    @property
    def networks(self) -> list[Run]:
        """Every network that is trained."""
        runs = [
            run for name, m in self.trained.items() for one in m.balancing for run in self.repeats(name, one)
        ]
        return [network for run in runs for network in self.folds(run)]

    def tested_on(self, model: str) -> list[str]:
        """The other inputs and the external sets of a model."""
        return [*self.trained[model].also_on, *(n for n, one in self.external.items() if model in one.models)]

    def batches_of(self, model: str, on: str | None = None, split: str | None = None) -> dict[str, Heatmaps]:
        """The heatmap jobs of a model, or only those on certain images."""
        return {
            name: batch
            for name, batch in self.batches.items()
            if model in (self.models if batch.models is None else batch.models)
            and batch.on in ("", *self.tested_on(model))
            and on in (None, batch.on)
            and split in (None, batch.split)
        }

    def explainers(self, model: str, on: str | None = None, split: str | None = None) -> dict[str, Explainer]:
        batches = self.batches_of(model, on, split).values()
        return {name: one for batch in batches for name, one in batch.explainers.items()}

    def explained(self, model: str, batch: Heatmaps) -> list[Run]:
        """The networks that a job explains. On test images, which differ by fold, only the first fold's."""
        folds = None if batch.split == "reserved" else 1
        return [one for run in self.repeats(model, on=batch.on) for one in self.folds(run)[:folds]][
            : batch.seeds
        ]

    def _check_model(self, name: str, model: Model) -> None:
        if model.data is None and len(self.data) > 1:
            raise ValueError(f"models.{name}: say which 'data' it is trained on")
        if self.data_of(name) not in self.data:
            raise ValueError(f"models.{name}.data: {unknown('data set', model.data, self.data)}")
        for mask in {model.input_on(on).mask for on in [None, *model.also_on]} - {None, *self.segmenters}:
            raise ValueError(f"models.{name}: {unknown('segmenter', mask, self.segmenters)}")
        if taken := model.also_on.keys() & {*self.external, *DECIDERS}:
            raise ValueError(f"models.{name}.also_on: the name {taken.pop()!r} is taken")
        if model.pli and len(self.data[self.data_of(name)].classes) != 2:
            raise ValueError(f"models.{name}.pli: PLI takes two classes, of which the second is the positive")
        if not model.pli and any(one.uses_rules for one in self.explainers(name).values()):
            raise ValueError(
                f"models.{name}: give it 'pli: {{}}', which fits the rules that its heatmaps need"
            )

    def _check_external(self, name: str, external: External) -> None:
        if name in (*self.data, *DECIDERS):
            raise ValueError(f"external: the name {name!r} is taken")
        sets = {self.data_of(model) for model in external.models if model in self.models}
        if len(sets) > 1:
            raise ValueError(f"external.{name}.models: these are trained on different data sets")
        for classes in (self.data[data].classes for data in sets):
            if sorted(label for match in external.classes.values() for label in match.ours) != sorted(
                classes
            ):
                raise ValueError(f"external.{name}.classes: list each of {classes} under 'ours' exactly once")

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        if len({model.title or name for name, model in self.models.items()}) < len(self.models):
            raise ValueError("models: two have the same title, and tables could not tell them apart")
        for name, model in self.trained.items():
            self._check_model(name, model)
        for name, external in self.external.items():
            self._check_external(name, external)
        for name, segmenter in self.segmenters.items():
            if segmenter.data not in self.data:
                raise ValueError(f"segmenters.{name}.data: {unknown('data set', segmenter.data, self.data)}")
            if self.data[segmenter.data].split.folds:
                raise ValueError(f"segmenters.{name}.data: a segmenter needs a data set without folds")
        for lungs in {batch.lungs for batch in self.batches.values()} - {None, *self.segmenters}:
            raise ValueError(f"heatmaps.lungs: {unknown('segmenter', lungs, self.segmenters)}")
        return self
