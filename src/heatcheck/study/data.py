"""Settings for images: where they come from, how they are split, and what a network is given."""

from abc import abstractmethod
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, Share


class Phantom(Settings):
    counts: dict[str, PositiveInt]
    size: int = Field(default=96, ge=32, le=2048)
    seed: NonNegativeInt = 0
    marker: bool = False


class Images(Settings):
    """A set of images: a named source, the user's own table, or a phantom."""

    source: Name | None = None
    path: str | None = None
    phantom: Phantom | None = None
    limit: PositiveInt | None = None
    block: PositiveInt | None = None

    @property
    @abstractmethod
    def labels(self) -> list[str]:
        """The labels whose images are used."""

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.phantom) == bool(self.source or self.path):
            raise ValueError("give either 'source' or 'path', or else 'phantom'")
        return self


class Split(Settings):
    validation: Share = 0.15
    test: Share = 0.15

    @model_validator(mode="after")
    def _leaves_training_images(self) -> Self:
        if self.validation + self.test >= 1:
            raise ValueError("validation and test leave nothing to train on")
        return self


class Data(Images):
    classes: list[str] = Field(min_length=2)
    split: Split = Split()
    ssim_floor: Share | None = None

    @property
    def labels(self) -> list[str]:
        return self.classes

    @model_validator(mode="after")
    def _distinct_classes(self) -> Self:
        if len({name.casefold() for name in self.classes}) < len(self.classes):
            raise ValueError("classes: a class is listed twice")
        return self


class Match(Settings):
    ours: list[str] = Field(min_length=1)
    theirs: list[str] = Field(min_length=1)


class External(Images):
    """A test set from elsewhere. `classes` says which of its labels answer to which of the study's."""

    models: list[Name] = Field(min_length=1)
    classes: dict[str, Match] = Field(min_length=2)
    comparable_patient_ids: bool = True

    @property
    def labels(self) -> list[str]:
        return [label for match in self.classes.values() for label in match.theirs]

    @model_validator(mode="after")
    def _labels_mapped_once(self) -> Self:
        if len({label.casefold() for label in self.labels}) < len(self.labels):
            raise ValueError("classes: a label is under 'theirs' twice")
        return self


class Input(Settings):
    size: int = Field(default=224, ge=8, le=2048)
    channels: Literal[1, 3] = 3
    color: bool = False
    interpolation: Literal["bilinear", "bicubic"] = "bilinear"

    @property
    def name(self) -> str:
        """Models whose inputs have the same name share one cache of preprocessed images."""
        return f"{self.size}_{self.interpolation}_{'color' if self.color else 'grey'}"

    @model_validator(mode="after")
    def _color_needs_channels(self) -> Self:
        if self.color and self.channels == 1:
            raise ValueError("'color: true' needs 3 channels")
        return self
