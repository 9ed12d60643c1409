"""What PLI has learnt, and all that follows from it without a network."""

import json
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator
from scipy.special import expit

from heatcheck.errors import InputError
from heatcheck.pli.fuzzy import LEVELS, NEUTRAL, infer
from heatcheck.study.base import Settings, validate
from heatcheck.study.pli import Normalisation

PIXEL_LABELS = ("healthy", "uncertain", "infected")
_FORMAT = 1
_WORDS = ("very low", "low", "medium", "high", "very high")
_Index = Annotated[int, Field(ge=0)]


class Rule(NamedTuple):
    """Indices of an evidence set, an intensity set and the level concluded, and the rule's strength."""

    evidence: _Index
    intensity: _Index
    level: Annotated[int, Field(ge=0, lt=len(LEVELS))]
    strength: float


class Linear(Settings):
    weights: tuple[float, ...]
    bias: float

    def __call__(self, features: np.ndarray) -> np.ndarray:
        return features @ np.array(self.weights) + self.bias


def intensity(images: np.ndarray, normalisation: Normalisation) -> np.ndarray:
    """(N, H, W): the mean of the channels."""
    grey = images.astype(np.float32) @ np.full(images.shape[-1], 1 / images.shape[-1], np.float32)
    if normalisation == "unit":
        return grey
    grey = grey - grey.min(axis=(1, 2), keepdims=True)
    grey /= np.maximum(grey.max(axis=(1, 2), keepdims=True), np.finfo(np.float32).tiny)
    if normalisation == "minmax":
        return grey
    return (grey - grey.mean(axis=(1, 2), keepdims=True)) / (grey.std(axis=(1, 2), keepdims=True) + 1e-9)


def log_odds(infection: np.ndarray) -> np.ndarray:
    """log((infection - 0.075) / (1.025 - infection)): 0 at the neutral level, and finite at both ends."""
    return 2 * np.arctanh((infection - 0.55) / 0.475)


def pool(infection: np.ndarray) -> np.ndarray:
    """(N, 1): each map's mean log odds, on which the image's probability is calibrated."""
    return log_odds(infection).mean(axis=(1, 2), dtype=float)[:, None]


def _in_words(index: int, count: int) -> str:
    return _WORDS[round(index / (count - 1) * (len(_WORDS) - 1))]


class RuleBase(Settings):
    """From a pixel's evidence and intensity to its infection. A pair of sets without a rule is neutral."""

    normalisation: Normalisation
    evidence_sets: tuple[float, ...] = Field(min_length=2)  # The trapezoids' centres.
    intensity_sets: tuple[float, ...] = Field(min_length=2)
    rules: tuple[Rule, ...]  # Strongest first.

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if min(np.diff(self.evidence_sets).min(), np.diff(self.intensity_sets).min()) <= 0:
            raise ValueError("the sets' centres must rise")
        rows, columns = len(self.evidence_sets), len(self.intensity_sets)
        if any(rule.evidence >= rows or rule.intensity >= columns for rule in self.rules):
            raise ValueError("a rule names a set that does not exist")
        return self

    def conclusions(self) -> np.ndarray:
        """(evidence sets, intensity sets): the index into `fuzzy.LEVELS` that each pair concludes."""
        table = np.full((len(self.evidence_sets), len(self.intensity_sets)), NEUTRAL)
        for rule in self.rules:
            table[rule.evidence, rule.intensity] = rule.level
        return table

    def infer(self, evidence: np.ndarray, images: np.ndarray) -> np.ndarray:
        """Infection (N, H, W) in [0.1, 1]."""
        inputs = evidence, intensity(images, self.normalisation)
        return infer(self.conclusions(), inputs, (self.evidence_sets, self.intensity_sets))

    def sentences(self, class_name: str = "the positive class") -> list[str]:
        """One sentence a rule, strongest first."""

        def named(index: int, sets: tuple[float, ...]) -> str:
            return f"{_in_words(index, len(sets))} (set {index + 1} of {len(sets)})"

        return [
            f"If a pixel's evidence is {named(rule.evidence, self.evidence_sets)} and its intensity is "
            f"{named(rule.intensity, self.intensity_sets)}, then its indication of {class_name} is "
            f"{_in_words(rule.level, len(LEVELS))} ({LEVELS[rule.level]:.2f})."
            for rule in self.rules
        ]


class Rules(RuleBase):
    """A rule base, with the way from one network's feature maps into it and from its maps to a decision."""

    positive: int = Field(ge=0, le=1)
    kernel_weights: int  # How many the network has, to notice another architecture.
    layers: dict[str, int] = Field(min_length=1)  # Each layer's number of channels.
    channel_weights: tuple[float, ...]  # Of all the layers in turn.
    thresholds: tuple[float, float]
    calibration: Linear  # From the pooled map to the logit.
    logistic: Linear  # The baseline: from the channels' means to the logit.

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if {len(self.channel_weights), len(self.logistic.weights)} != {sum(self.layers.values())}:
            raise ValueError("there must be one weight for each channel")
        if len(self.calibration.weights) != 1 or self.thresholds[0] > self.thresholds[1]:
            raise ValueError("expected one calibration weight, and the lower threshold first")
        return self

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [("layers", list(self.layers)), ("rules", len(self.rules)), ("thresholds", self.thresholds)]

    def pixel_labels(self, infection: ArrayLike) -> np.ndarray:
        """For each pixel of maps in [0.1, 1], an index into `PIXEL_LABELS`: healthy, uncertain, infected."""
        return np.digitize(np.asarray(infection), self.thresholds, right=True).astype(np.uint8)

    def probability(self, infection: np.ndarray) -> np.ndarray:
        """The calibrated probability of the positive class, for each of the maps (N, H, W)."""
        return expit(self.calibration(pool(infection)))

    def to_json(self) -> str:
        return json.dumps({"format": _FORMAT, **self.model_dump()})

    @classmethod
    def from_json(cls, text: str | bytes, origin: str = "PLI rules") -> Self:
        try:
            values = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
        except ValueError as error:
            raise InputError(f"{origin}: not JSON: {error}") from None
        if not isinstance(values, dict) or not isinstance(values.get("format"), int):
            raise InputError(f"{origin}: no format number, so this was not written by Rules.to_json")
        if values.pop("format") > _FORMAT:
            raise InputError(f"{origin}: saved by a later heatcheck: upgrade to open them")
        return validate(cls, values, origin)
