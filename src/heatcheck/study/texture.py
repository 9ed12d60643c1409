"""How a model that sees only texture statistics sees an image."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from heatcheck.study.base import Settings

Reach = Annotated[int, Field(ge=1, le=32)]


class Texture(Settings):
    """`form` is what the network gets: the five matrices as a picture, or their 64 features."""

    form: Literal["matrices", "features"] = "features"
    levels: int = Field(default=32, ge=1, le=256)
    distances: tuple[Reach, ...] = Field(default=(1,), min_length=1)  # Between the pixels of a GLCM pair.
    radius: Reach = 1  # Of the square window of GLDM and NGTDM.
    threshold: int = Field(default=0, ge=0, le=255)  # GLDM: the largest difference that counts as alike.

    @field_validator("distances")
    @classmethod
    def _distinct(cls, distances: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(distances)) < len(distances):
            raise ValueError("a distance is repeated")
        return distances
