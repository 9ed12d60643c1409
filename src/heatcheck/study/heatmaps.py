"""Settings for which heatmaps a study draws and how it scores them."""

from typing import Any, Literal, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, changed
from heatcheck.study.methods import METHODS, check_method
from heatcheck.study.pli import Pli

Perturbation = Literal["noise", "brightness", "rotation"]
MAIN = "main"
# A job scores all its images, and stores the maps of the first, and of the first mistakes after those.
MAPS_KEPT, MISTAKES_KEPT = 24, 12


class Explainer(NamedTuple):
    """A method with its options. `pli` holds those that change how PLI's rules are fitted."""

    method: str
    title: str
    options: dict[str, Any]
    pli: dict[str, Any]

    @property
    def uses_rules(self) -> bool:
        return "rules" in METHODS[self.method].options


class Heatmaps(Settings):
    """One job's heatmaps of each of `models`. Each entry of `also` changes these settings for a further job.

    A key of `methods` is a method, or any name for options that include `method` and perhaps `title`.
    """

    models: list[Name] | None = None
    methods: dict[Name, dict[str, Any]] = Field(default={"gradcam": {}}, min_length=1)
    input: Name | None = None
    external: Name | None = None
    split: Literal["test", "reserved"] = "test"
    target: Literal["predicted", "label"] = "predicted"
    all_classes: bool = False
    lungs: Name | None = None
    images: PositiveInt | None = None
    faithfulness: list[str] = ["deletion", "insertion"]
    faithfulness_images: PositiveInt | None = None
    steps: int = Field(default=20, ge=2)
    perturbations: list[Perturbation] = []
    properties: list[str] = []
    stability_images: PositiveInt | None = None
    repeats: PositiveInt = 2
    reference_images: NonNegativeInt = 3
    seeds: PositiveInt = 1
    also: dict[Name, dict[str, Any]] = {}

    @property
    def on(self) -> str:
        return self.input or self.external or ""

    @property
    def explainers(self) -> dict[str, Explainer]:
        found = {}
        for name, given in self.methods.items():
            options = dict(given)
            method, title = options.pop("method", name), options.pop("title", None)
            check_method(method)
            fitted = Pli.model_fields if "rules" in METHODS[method].options else {}
            pli = {key: options.pop(key) for key in given if key in fitted}
            check_method(method, options)
            found[name] = Explainer(
                method, title or METHODS.get(name, METHODS[method]._replace(title=name)).title, options, pli
            )
        return found

    def variant(self, changes: dict[str, Any], origin: str) -> "Heatmaps":
        """These settings with `changes`, whose methods replace these rather than join them."""
        base = self.model_copy(update={"also": {}, **({"methods": {}} if "methods" in changes else {})})
        return changed(base, changes, origin)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.input and self.external:
            raise ValueError("give 'input' or 'external', not both")
        if MAIN in self.also:
            raise ValueError(f"also: {MAIN!r} is the name of these settings themselves")
        for name, explainer in self.explainers.items():
            changed(Pli(), explainer.pli, f"methods.{name}")
        return self
