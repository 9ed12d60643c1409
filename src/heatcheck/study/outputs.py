"""Settings for what a study reports: tables, figures and claims."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings
from heatcheck.study.heatmaps import Perturbation
from heatcheck.study.models import Balancing

Region = Literal["lung", "lesion", "box"]


class Tested(Settings):
    """Which images a model is given, and what decides on them. By default, its network on its test set."""

    input: Name | None = None
    external: Name | None = None
    by: Literal["pli", "logistic"] | None = None
    split: Literal["train", "validation", "test", "reserved"] = "test"

    @property
    def on(self) -> str:
        return self.input or self.external or self.by or ""

    @model_validator(mode="after")
    def _one_change(self) -> Self:
        if sum(map(bool, (self.input, self.external, self.by))) > 1:
            raise ValueError("give at most one of 'input', 'external' and 'by'")
        return self


class Quantity(Tested):
    """The address of one measured number."""

    metric: str
    model: Name | None = None
    balancing: Balancing | None = None
    label: str | None = None
    epochs: tuple[PositiveInt, PositiveInt] | None = None
    method: Name | None = None
    region: Region | None = None
    perturbation: Perturbation | None = None
    direct: bool = False
    sweep: Name | None = None
    at: dict[str, Any] = Field(default={}, max_length=1)
    segmenter: Name | None = None
    data: Name | None = None
    size: PositiveInt | None = None

    @property
    def column(self) -> str:
        """Its name among the stored heatmap scores."""
        return "_".join(filter(None, [self.region, self.perturbation, "direct" * self.direct, self.metric]))


class Claim(Settings):
    """A value (`paper`), a ranking (`exceeds`), a non-inferiority (`matches`), or `untestable`."""

    claim: str
    of: Quantity | None = None
    minus: Quantity | None = None
    exceeds: Quantity | None = None
    matches: Quantity | None = None
    paper: float | None = None
    margin: PositiveFloat | None = None
    untestable: str | None = None
    note: str = ""

    @property
    def other(self) -> Quantity | None:
        return self.minus or self.exceeds or self.matches

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if self.untestable:
            return self
        if not self.of or sum(map(bool, (self.minus, self.exceeds, self.matches))) > 1:
            raise ValueError("a claim needs 'of', and at most one of 'minus', 'exceeds' and 'matches'")
        if not self.exceeds and self.margin is None:
            raise ValueError("declare a 'margin'")
        if not (self.exceeds or self.matches) and self.paper is None:
            raise ValueError("give the 'paper' value")
        return self


class Output(Tested):
    """A table or figure. Each kind reads those of the selections that apply to it."""

    caption: str
    models: list[Name] | None = None
    methods: list[Name] | None = None
    metrics: list[str] = []
    regions: list[Region] = Field(default=["lung"], min_length=1)
    against: list[Name] = []
    label: str | None = None
    images: int = Field(default=4, ge=1, le=24)


class Table(Output):
    kind: Literal[
        "dataset", "settings", "fidelity", "efficiency", "timings", "overlap", "segmentation", "grid",
        "classification", "per_class", "calibration", "outcomes", "comparisons", "deciders", "inputs",
        "per_image", "external", "heatmaps", "heatmap_tests", "agreement", "rules", "sweeps", "mapped",
        "texture_search", "thresholds",
    ]  # fmt: skip


class Figure(Output):
    kind: Literal[
        "samples", "inputs", "superpixels", "fidelity", "worst_ssim", "learning", "per_class", "confusion",
        "roc", "reliability", "calibration", "metrics", "per_image", "margins", "heatmap_panel",
        "heatmap_gallery", "heatmap_classes", "heatmap_peaks", "heatmap_scores", "pixel_labels", "sweeps",
        "precision_recall",
    ]  # fmt: skip
    peaks: int = Field(default=0, ge=0, le=10)
