"""Settings for what a study reports: tables, figures and claims."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings
from heatcheck.study.models import Balancing

Region = Literal["lung", "lesion", "box"]


class Quantity(Settings):
    """The address of one measured number."""

    metric: str
    model: Name | None = None
    balancing: Balancing | None = None
    label: str | None = None
    split: Literal["test", "validation"] = "test"
    external: Name | None = None
    method: Name | None = None
    region: Region | None = None
    data: Name | None = None
    size: PositiveInt | None = None

    @property
    def column(self) -> str:
        """Its name among the stored heatmap scores."""
        return f"{self.region}_{self.metric}" if self.region else self.metric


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


class Captioned(Settings):
    caption: str


class PlainTable(Captioned):
    kind: Literal[
        "dataset", "settings", "fidelity", "classification", "per_class", "calibration", "comparisons",
        "agreement", "efficiency", "timings", "external", "overlap",
    ]  # fmt: skip


class GridTable(Captioned):
    kind: Literal["grid"]
    metric: str = "accuracy"


class HeatmapTable(Captioned):
    """Metrics that need a mask are taken against each of `regions`."""

    kind: Literal["heatmaps", "heatmap_tests"]
    metrics: list[str] = Field(min_length=1)
    regions: list[Region] = Field(default=["lung"], min_length=1)


class Figure(Captioned):
    """`models` narrows a figure to those models' first balancing strategy."""

    kind: Literal[
        "samples", "fidelity", "worst_ssim", "learning", "per_class", "confusion", "roc", "reliability",
        "heatmap_panel", "heatmap_gallery", "heatmap_scores",
    ]  # fmt: skip
    models: list[Name] | None = None


Table = Annotated[PlainTable | GridTable | HeatmapTable, Field(discriminator="kind")]
