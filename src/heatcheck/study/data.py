"""Settings for images: where they come from, how they are split, and what a network is given."""

from abc import abstractmethod
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, Share, unknown
from heatcheck.study.reading import Reading


class Phantom(Settings):
    """`looks` names the phantom's class for a label of another name. A patient has `slices` images."""

    kind: Literal["chest", "tumour", "texture"] = "chest"
    counts: dict[str, PositiveInt]
    looks: dict[str, str] = {}
    slices: PositiveInt = 1
    size: int = Field(default=96, ge=32, le=2048)
    seed: NonNegativeInt = 0
    marker: bool = False


class Images(Settings):
    """A set of images: a named source, the user's own table, or a phantom.

    The first of `stand_ins` that is at hand replaces a source that is not.
    """

    source: Name | None = None
    stand_ins: list[Name] = []
    path: str | None = None
    read: Reading | None = None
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
    """With `folds`, each is the test set in turn, and `validation` is a share of the others."""

    validation: Share = 0.15
    test: Share = 0.15
    folds: int | None = Field(default=None, ge=2, le=100)
    reserve: dict[str, PositiveInt] = {}
    per_class: PositiveInt | None = None
    unit: Literal["group", "image"] = "group"

    @model_validator(mode="after")
    def _leaves_training_images(self) -> Self:
        if not self.folds and self.validation + self.test >= 1:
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
        for label in self.split.reserve.keys() - set(self.classes):
            raise ValueError(f"split.reserve: {unknown('class', label, self.classes)}")
        return self


class Match(Settings):
    ours: list[str] = Field(min_length=1)
    theirs: list[str]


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


class Crop(Settings):
    """The bounding box of a region, widened on each side by `margin` of its own size."""

    region: Literal["lesion", "lung"] = "lesion"
    margin: float = Field(default=0.1, ge=0, le=10)


class Input(Settings):
    """All outside the lungs of the segmenter `mask` is black. `grow` widens them by a share of the side."""

    size: int = Field(default=224, ge=8, le=2048)
    channels: Literal[1, 3] = 3
    color: bool = False
    interpolation: Literal["bilinear", "bicubic"] = "bilinear"
    denoise: float = Field(default=0, ge=0, le=50)
    crop: Crop | None = None
    mask: Name | None = None
    grow: float = Field(default=0, gt=-0.5, lt=0.5)

    @property
    def name(self) -> str:
        """Models whose inputs have the same name share one cache of preprocessed images."""
        parts = [self.size, self.interpolation, "color" if self.color else "grey"]
        parts += [f"denoised{self.denoise:g}"] * bool(self.denoise)
        parts += [f"{self.crop.region}{self.crop.margin:g}"] if self.crop else []
        parts += [f"{self.mask}{self.grow:+g}"] * bool(self.mask)
        return "_".join(map(str, parts)).translate(str.maketrans(".+-", "p_m"))

    @property
    def title(self) -> str:
        """What of the image it shows."""
        lungs = f"lungs by {self.mask}" if self.mask else ""
        if self.mask and self.grow:
            lungs += f", {'dilated' if self.grow > 0 else 'eroded'} {abs(self.grow):.0%}"
        crop = f"{self.crop.region} with a {self.crop.margin:.0%} margin" if self.crop else ""
        return ", ".join(filter(None, [crop, lungs])) or "whole image"

    @model_validator(mode="after")
    def _color_needs_channels(self) -> Self:
        if self.color and self.channels == 1:
            raise ValueError("'color: true' needs 3 channels")
        if self.crop and self.mask and self.crop.region == "lung":
            raise ValueError("with 'mask', a crop to the given lung masks would bring their shape back in")
        return self
