"""Score heatmaps: one row for each image, one column for each metric."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

import keras
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heatcheck.errors import InputError
from heatcheck.explainers import explain, options_of
from heatcheck.explainers.baselines import Baseline
from heatcheck.explainers.request import whole_number
from heatcheck.metrics.catalogue import METRICS
from heatcheck.metrics.faithfulness import Trial, faithfulness
from heatcheck.metrics.heatmaps import describe
from heatcheck.metrics.localisation import localise
from heatcheck.metrics.stability import continuity, similarity
from heatcheck.models.classifier import PREDICTED, Classifier, as_classifier
from heatcheck.models.twins import equivalent

_SHARED_WITH_METHODS = ("steps", "baseline", "batch_size")


@dataclass(frozen=True)
class _Options:
    steps: int = 20
    cell: int = 1
    baseline: Baseline = 0.0
    threshold: float | str = "otsu"
    perturbation: str = "noise"
    strength: float | None = None
    repeats: int = 4
    seed: int = 0
    batch_size: int | None = None
    activation: str | None = None
    method: str = ""
    method_options: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def parse(cls, given: dict[str, Any]) -> "_Options":
        own = [option.name for option in fields(cls)]
        theirs = options_of(given["method"]) if given.get("method") else ()
        if unknown := [name for name in given if name not in (*own, *theirs)]:
            raise InputError(
                f"score has no option {unknown[0]!r}; it takes {', '.join(own)}, and the method's."
            )
        passed_on = {
            k: v for k, v in given.items() if k in theirs and (k not in own or k in _SHARED_WITH_METHODS)
        }
        values = {name: value for name, value in given.items() if name in own}
        values["method_options"] = passed_on | dict(given.get("method_options") or {})
        return cls(**values)

    def __post_init__(self) -> None:
        for name in ("steps", "cell", "repeats"):
            whole_number(name, getattr(self, name))
        is_share = isinstance(self.threshold, int | float | np.number) and 0 < self.threshold <= 1
        if not is_share and self.threshold != "otsu":
            raise InputError(
                f"threshold must be 'otsu' or a share of the peak in (0, 1]; got {self.threshold!r}."
            )


def _one_per_image(name: str, values: ArrayLike | None, images: np.ndarray) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != images.shape[:3] or array.dtype.kind not in "buif":
        got = "none" if values is None else f"{array.dtype} of shape {array.shape}"
        raise InputError(f"{name} must be numbers of shape (N, H, W) = {images.shape[:3]}; got {got}.")
    if not np.isfinite(array).all():
        raise InputError(f"{name} has NaN or infinite values.")
    return array


def _trials(
    classifier: Classifier, images: np.ndarray, target: ArrayLike | None, size: int | None
) -> Iterator[Trial]:
    network = classifier.network(images)
    targets = classifier.check_targets(target, len(images))
    for image, logits, chosen in zip(images, network.logits(images, size), targets, strict=True):
        chosen = logits.argmax() if chosen == PREDICTED else chosen
        yield Trial(classifier, network, image.astype(np.float32), logits, int(chosen), size)


def _explain_one(options: _Options, classifier: Classifier, target: int, image: np.ndarray) -> np.ndarray:
    return explain(classifier, image[None], options.method, target, options.seed, **options.method_options)[0]


def _with_network(
    trial: Trial, heatmap: np.ndarray, metrics: Sequence[str], options: _Options
) -> dict[str, float]:
    families, again = {METRICS[name].family for name in metrics}, functools.partial(_explain_one, options)
    scores: dict[str, float] = {}
    if "faithfulness" in families:
        scores |= faithfulness(
            trial,
            heatmap,
            metrics,
            steps=options.steps,
            cell=options.cell,
            baseline=options.baseline,
            seed=options.seed,
        )
    if "continuity" in families:
        scores |= continuity(
            trial.image,
            heatmap,
            functools.partial(again, trial.classifier, trial.target),
            perturbation=options.perturbation,
            strength=options.strength,
            repeats=options.repeats,
            seed=options.seed,
        )
    if "sanity_weights" in metrics:
        untrained = trial.classifier.randomised(options.seed)
        scores["sanity_weights"] = similarity(heatmap, again(untrained, trial.target, trial.image))
    if "sanity_class" in metrics:
        rival = next(int(index) for index in np.argsort(-trial.logits) if index != trial.target)
        scores["sanity_class"] = similarity(heatmap, again(trial.classifier, rival, trial.image))
    if "coherence" in metrics:
        reseeded = replace(options, seed=options.seed + 1)
        scores["coherence"] = similarity(
            heatmap, _explain_one(reseeded, trial.classifier, trial.target, trial.image)
        )
    if "invariance" in metrics and (twin := equivalent(trial.classifier, trial.network, options.seed)):
        scores["invariance"] = similarity(heatmap, again(twin, trial.target, trial.image))
    return scores


def score(
    model: keras.Model | Classifier,
    images: ArrayLike,
    maps: ArrayLike,
    metrics: Sequence[str] = ("deletion", "insertion"),
    masks: ArrayLike | None = None,
    target: ArrayLike | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The `metrics` of `maps` (N, H, W), which explain `target` on `images` (N, H, W, C).

    `masks` (N, H, W) is true where the evidence should lie. Metrics that explain again take `method=` and
    that method's options. `steps`, `baseline` and `batch_size` go to the method too; a dictionary
    `method_options` overrides them for the method alone.
    """
    metrics = [metrics] if isinstance(metrics, str) else list(dict.fromkeys(metrics))
    if unknown := [name for name in metrics if name not in METRICS]:
        raise InputError(f"Unknown metric {unknown[0]!r}; choose from {', '.join(METRICS)}.")
    settings = _Options.parse(options)
    if not settings.method and (needy := [name for name in metrics if METRICS[name].needs_method]):
        raise InputError(f"{needy[0]} explains again, so it needs method=, the method that made the maps.")
    classifier = as_classifier(model, settings.activation)
    images = classifier.check_images(images)
    maps = _one_per_image("maps", maps, images)
    families = {METRICS[name].family for name in metrics}

    rows = [describe(heatmap.astype(float)) for heatmap in maps]
    if "localisation" in families:
        for row, heatmap, mask in zip(rows, maps, _one_per_image("masks", masks, images), strict=True):
            row |= localise(heatmap.astype(float), mask > 0, settings.threshold)
    if families - {"shape", "localisation"}:
        trials = _trials(classifier, images, target, settings.batch_size)
        for row, heatmap, trial in zip(rows, maps, trials, strict=True):
            row |= _with_network(trial, heatmap.astype(float), metrics, settings)
    return pd.DataFrame(rows, columns=metrics, dtype=float)
