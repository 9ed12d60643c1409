"""How PLI's fuzzy rules are fitted."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from heatcheck.study.base import Settings

Normalisation = Literal["unit", "minmax", "image"]
_Quantile = Annotated[float, Field(ge=0, le=1)]


class Pli(Settings):
    sets: int = Field(default=19, ge=2, le=99)  # Trapezoids for the evidence, and as many for the intensity.
    rules: int | None = Field(default=None, ge=1)  # Keep only this many of the strongest.
    range: tuple[_Quantile, _Quantile] = (0.005, 0.995)  # The training quantiles that the sets span.
    normalisation: Normalisation = "unit"  # Intensity as given, or stretched or standardised in each image.
    layers: list[str] | None = Field(default=None, min_length=1)  # By default chosen from the graph.

    @field_validator("range")
    @classmethod
    def _rising(cls, quantiles: tuple[float, float]) -> tuple[float, float]:
        if quantiles[0] >= quantiles[1]:
            raise ValueError("give the lower quantile first, then a higher one")
        return quantiles
