"""Settings for networks, their training and their heatmaps."""

from typing import Any, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from heatcheck.study.base import Name, Settings
from heatcheck.study.data import Input
from heatcheck.study.methods import check_method

Balancing = Literal["none", "undersample", "oversample", "smote"]
Precision = Literal["auto", "float32", "mixed_bfloat16", "mixed_float16"]
TIMM_WEIGHTS = {
    "resnet18": "resnet18.a1_in1k",
    "resnet50": "resnet50.a1_in1k",
    "efficientnet_b3": "efficientnet_b3.ra2_in1k",
}


class Trunk(Settings):
    """The convolutional part. `tune` is "all", "none", or the name of the first layer that learns."""

    architecture: Literal[
        "cnn", "small_resnet", "small_efficientnet", "resnet18", "resnet50", "efficientnet_b3"
    ]
    filters: list[PositiveInt] = Field(default=[16, 32, 64, 128, 256], min_length=1)
    tune: str = "all"

    @property
    def weights(self) -> str | None:
        return TIMM_WEIGHTS.get(self.architecture)


class Head(Settings):
    pooling: Literal["average", "max", "flatten"] = "average"
    batch_norm: bool = False
    dense: list[PositiveInt] = []
    dropout: float = Field(default=0, ge=0, lt=1)


class Augmentation(Settings):
    rotation: float = Field(default=0, ge=0, le=180)
    shift: float = Field(default=0, ge=0, lt=1)
    zoom: float = Field(default=0, ge=0, lt=1)
    flip: bool = False


class Plateau(Settings):
    patience: PositiveInt = 2
    factor: float = Field(default=0.5, gt=0, lt=1)


class Training(Settings):
    epochs: PositiveInt = 15
    batch_size: int = Field(default=32, ge=2)
    learning_rate: PositiveFloat = 1e-3
    patience: PositiveInt | None = 5
    plateau: Plateau | None = None
    augmentation: Augmentation | None = None


class Network(Settings):
    input: Input = Input()
    trunk: Trunk
    head: Head = Head()

    @model_validator(mode="after")
    def _input_fits_trunk(self) -> Self:
        if self.trunk.weights and self.input.channels != 3:
            raise ValueError(f"{self.trunk.architecture} takes 3 channels")
        smallest = 32 if self.trunk.weights else 2 ** len(self.trunk.filters)
        if self.input.size < smallest:
            raise ValueError(f"this trunk needs an input size of {smallest} or more")
        return self


class Model(Network):
    """A network and how it is trained: once for each balancing strategy and seed."""

    title: str | None = None
    data: Name | None = None
    training: Training = Training()
    balancing: list[Balancing] = Field(default=["none"], min_length=1)
    seeds: PositiveInt | dict[Balancing, PositiveInt] = 1

    @property
    def reuses_features(self) -> bool:
        """Whether the trunk's output for an image is the same in every epoch."""
        return self.trunk.tune == "none" and self.training.augmentation is None

    @model_validator(mode="after")
    def _distinct_strategies(self) -> Self:
        if len(set(self.balancing)) < len(self.balancing):
            raise ValueError("balancing: a strategy is listed twice")
        return self


class Heatmaps(Settings):
    """Each model's first balancing strategy is explained, on test images."""

    methods: dict[Name, dict[str, Any]] = Field(default={"gradcam": {}}, min_length=1)
    images: PositiveInt | None = None
    faithfulness: list[str] = ["deletion", "insertion"]
    faithfulness_images: PositiveInt | None = None
    reference_images: NonNegativeInt = 3
    steps: int = Field(default=20, ge=2)
    seeds: PositiveInt = 1

    @model_validator(mode="after")
    def _methods_exist(self) -> Self:
        for name, options in self.methods.items():
            check_method(name, options)
        return self
