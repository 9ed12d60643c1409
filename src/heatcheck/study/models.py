"""Settings for networks and their training."""

import math
from itertools import product
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings, changed
from heatcheck.study.data import Input
from heatcheck.study.pli import Pli
from heatcheck.study.texture import Texture

Balancing = Literal["none", "undersample", "oversample", "smote"]
Precision = Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"]
SMALL = ("cnn", "small_resnet", "small_efficientnet")
TIMM_WEIGHTS = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "resnet60": "resnet50.a1_in1k",
    "efficientnet_b0": "efficientnet_b0.ra_in1k",
    "efficientnet_b3": "efficientnet_b3.ra2_in1k",
    "vgg16": "vgg16.tv_in1k",
    "vgg19": "vgg19.tv_in1k",
}
DECIDERS = {"pli": "PLI", "logistic": "logistic baseline"}


class Trunk(Settings):
    """The convolutional part, cut after the layer `until`.

    `tune` is "all", "none", or the name of the first layer that learns. `pretrained` is by default true where
    the whole trunk has ImageNet weights.
    """

    architecture: Literal[
        "cnn", "small_resnet", "small_efficientnet", "resnet18", "resnet50", "resnet60", "googlenet",
        "inception_v4", "efficientnet_b0", "efficientnet_b3", "vgg16", "vgg19", "none",
    ]  # fmt: skip
    pretrained: bool | None = None
    filters: list[PositiveInt] = Field(default=[16, 32, 64, 128, 256], min_length=1)
    width: float = Field(default=1, gt=0, le=4)
    until: str | None = None
    tune: str = "all"

    @property
    def weights(self) -> str | None:
        wanted = self.architecture != "resnet60" if self.pretrained is None else self.pretrained
        return TIMM_WEIGHTS.get(self.architecture) if wanted else None

    @property
    def smallest(self) -> int:
        """The least side of an input: five halvings, or what Inception-v4's unpadded convolutions need."""
        if self.architecture in SMALL:
            return 2 ** len(self.filters)
        return 75 if self.architecture == "inception_v4" else 32

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.pretrained and not self.weights:
            raise ValueError(f"{self.architecture} has no pretrained weights")
        if not self.weights and self.architecture in ("resnet18", "efficientnet_b3"):
            raise ValueError(f"{self.architecture} comes pretrained only")
        if self.width != 1 and (
            self.weights or self.architecture not in ("resnet60", "googlenet", "inception_v4")
        ):
            raise ValueError("'width' is for resnet60, googlenet and inception_v4 from scratch")
        return self


class Head(Settings):
    """Dropout precedes each dense layer; without `drop_features`, all but the first."""

    pooling: Literal["average", "max", "flatten", "average_2x2"] = "average"
    batch_norm: bool = False
    dense: list[PositiveInt] = []
    dropout: float = Field(default=0, ge=0, lt=1)
    drop_features: bool = True
    initializer: Literal["glorot_uniform", "he_normal"] = "glorot_uniform"


class Augmentation(Settings):
    rotation: float = Field(default=0, ge=0, le=180)
    shear: float = Field(default=0, ge=0, le=45)
    shift: float = Field(default=0, ge=0, lt=1)
    zoom: float = Field(default=0, ge=0, lt=1)
    brightness: float = Field(default=0, ge=0, lt=1)
    flip: bool = False


class Plateau(Settings):
    patience: PositiveInt = 2
    factor: float = Field(default=0.5, gt=0, lt=1)


class Decay(Settings):
    every: PositiveInt
    factor: float = Field(default=0.5, gt=0, lt=1)


class HeadFirst(Settings):
    """The first epochs, in which the trunk is still frozen."""

    epochs: PositiveInt
    learning_rate: PositiveFloat | None = None


class Training(Settings):
    """`rates` multiplies a layer's learning rate by the factor of the first pattern that fits its name."""

    epochs: PositiveInt = 15
    steps: PositiveInt | None = None
    batch_size: int = Field(default=32, ge=2)
    optimizer: Literal["adam", "sgd"] = "adam"
    learning_rate: PositiveFloat = 1e-3
    rates: dict[str, PositiveFloat] = {}
    l2: float = Field(default=0, ge=0)
    head_first: HeadFirst | None = None
    monitor: Literal["loss", "accuracy", "f1"] = "loss"
    patience: PositiveInt | None = 5
    keep: Literal["best", "last"] = "best"
    plateau: Plateau | None = None
    decay: Decay | None = None
    augmentation: Augmentation | None = None


class Network(Settings):
    input: Input = Input()
    texture: Texture | None = None
    trunk: Trunk = Trunk(architecture="none", tune="none")
    head: Head = Head()

    @model_validator(mode="after")
    def _input_fits_trunk(self) -> Self:
        if (self.trunk.architecture == "none") != bool(self.texture and self.texture.form == "features"):
            raise ValueError("give a 'trunk', or else 'texture: {form: features}', which takes its place")
        if self.texture and self.trunk.weights:
            raise ValueError(
                "ImageNet weights do not fit texture matrices: give the trunk 'pretrained: false'"
            )
        if self.trunk.weights and self.input.channels != 3:
            raise ValueError(f"{self.trunk.architecture} takes 3 channels")
        if not self.texture and self.input.size < self.trunk.smallest:
            raise ValueError(f"this trunk needs an input size of {self.trunk.smallest} or more")
        return self


class Model(Network):
    """A network and how it is trained: once for each balancing strategy, seed and fold.

    `also_on` names changes of `input` on which it is tested too.
    """

    title: str | None = None
    data: Name | None = None
    training: Training = Training()
    balancing: list[Balancing] = Field(default=["none"], min_length=1)
    seeds: PositiveInt | dict[Balancing, PositiveInt] = 1
    also_on: dict[Name, dict[str, Any]] = {}
    pli: Pli | None = None

    @property
    def reuses_features(self) -> bool:
        """Whether the output of a trunk on pixels is the same for an image in every epoch."""
        return self.trunk.tune == "none" and not (self.training.augmentation or self.texture)

    def input_on(self, name: str | None) -> Input:
        """The input of that name in `also_on`, or else the model's own."""
        return (
            changed(self.input, self.also_on[name], f"also_on.{name}") if name in self.also_on else self.input
        )

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(set(self.balancing)) < len(self.balancing):
            raise ValueError("balancing: a strategy is listed twice")
        if self.trunk.architecture == "none" and self.training.augmentation:
            raise ValueError("texture features are computed once, so they take no augmentation")
        for name in self.also_on:
            other = self.input_on(name)
            if (other.size, other.channels) != (self.input.size, self.input.channels):
                raise ValueError(f"also_on.{name}: size and channels cannot change after training")
        return self


class Search(Settings):
    """Values of `Texture` settings, of which every combination is tried on at most `images` images."""

    vary: dict[Literal["levels", "distances", "radius", "threshold"], list[Any]] = Field(min_length=1)
    images: PositiveInt = 2000

    @property
    def candidates(self) -> list[dict[str, Any]]:
        return [dict(zip(self.vary, values, strict=True)) for values in product(*self.vary.values())]

    @model_validator(mode="after")
    def _valid(self) -> Self:
        if not 0 < math.prod(map(len, self.vary.values())) <= 1000:
            raise ValueError("vary: give from 1 to 1,000 combinations")
        for candidate in self.candidates:
            changed(Texture(), candidate, "vary")
        return self


class Segmenter(Settings):
    """Finds the lungs. `data` has the lung masks that a U-Net learns from and that either is scored on."""

    method: Literal["unet", "sobel"] = "unet"
    data: Name
    size: int = Field(default=128, ge=32, le=512, multiple_of=16)
    filters: list[PositiveInt] = Field(default=[8, 16, 32, 64], min_length=2, max_length=5)
    training: Training = Training(epochs=20, batch_size=16, learning_rate=0.005, plateau=Plateau())
