"""Whether the model's confidence follows a map when pixels are taken away or put back."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.texture import baseline_cells
from heatcheck.metrics.heatmaps import correlation, to_unit_range
from heatcheck.metrics.imputation import impute
from heatcheck.models.classifier import Classifier
from heatcheck.models.network import Network
from heatcheck.models.texture import EncodedNetwork, TextureClassifier


@dataclass(frozen=True)
class Schedule:
    """The step (from 0) at which each pixel changes."""

    turn: np.ndarray

    @classmethod
    def of(cls, heatmap: np.ndarray, steps: int, cell: int, seed: int) -> "Schedule":
        """Square cells in order of falling mean attribution, in `steps` equal groups.

        Ties fall in a seeded random order, since raster order would favour whatever lies at the top.
        """
        rows, columns = np.indices(heatmap.shape) // cell
        cells = rows * (columns.max() + 1) + columns
        means = np.bincount(cells.ravel(), heatmap.ravel()) / np.bincount(cells.ravel())
        order = np.lexsort((np.random.default_rng(seed).random(len(means)), -means))
        return cls((np.argsort(order) * min(steps, len(means)) // len(means))[cells])

    @cached_property
    def sizes(self) -> np.ndarray:
        return np.bincount(self.turn.ravel())

    def changed(self, done: np.ndarray) -> np.ndarray:
        """Masks (len(done), H, W) of the pixels that have changed after each number of steps."""
        return self.turn < done[:, None, None]

    def area(self, curve: np.ndarray) -> float:
        return float(np.trapezoid(curve, np.cumsum([0, *self.sizes]) / self.turn.size))

    def attributions(self, heatmap: np.ndarray) -> np.ndarray:
        return np.bincount(self.turn.ravel(), heatmap.ravel()) / self.sizes


@dataclass(frozen=True)
class Trial:
    """One image, whose `logits` are known, with its target."""

    classifier: Classifier
    network: Network
    image: np.ndarray
    logits: np.ndarray
    target: int
    batch_size: int | None

    def _confidence(self, logits: np.ndarray) -> np.ndarray:
        return self.classifier.to_probabilities(logits.astype(float))[..., self.target]

    @property
    def confidence(self) -> float:
        return float(self._confidence(self.logits))

    def confidences(self, make: Callable[[np.ndarray], np.ndarray], count: int) -> np.ndarray:
        """The target's probability on the images that `make` builds from their numbers, 0 to `count` - 1."""
        numbers = np.arange(count)
        return self._confidence(
            self.network.logits_of(lambda part: make(numbers[part]), count, self.batch_size)
        )

    def baseline_logits(self, baseline: Baseline) -> np.ndarray:
        """The logits from which `integrated_gradients` and `deeplift` start."""
        if isinstance(self.classifier, TextureClassifier) and isinstance(self.network, EncodedNetwork):
            starts = baseline_cells(self.classifier, self.image, baseline)
            return self.network.inner.logits(np.concatenate([*map(self.classifier.encoder.arrays, starts)]))
        return self.network.logits(baselines_for(self.image, baseline), self.batch_size)

    def deletion_curve(self, schedule: Schedule, fill: np.ndarray) -> np.ndarray:
        def make(numbers: np.ndarray) -> np.ndarray:
            return np.where(schedule.changed(numbers + 1)[..., None], fill, self.image)

        return np.r_[self.confidence, self.confidences(make, len(schedule.sizes))]

    def insertion_curve(self, schedule: Schedule, start: Baseline) -> np.ndarray:
        (first,) = baselines_for(self.image, start)

        def make(numbers: np.ndarray) -> np.ndarray:
            return np.where(schedule.changed(numbers)[..., None], self.image, first)

        return np.r_[self.confidences(make, len(schedule.sizes)), self.confidence]

    def road_curve(self, schedule: Schedule, seed: int) -> np.ndarray:
        rng = np.random.default_rng(seed)

        def make(numbers: np.ndarray) -> np.ndarray:
            return np.stack([impute(self.image, removed, rng) for removed in schedule.changed(numbers + 1)])

        return np.r_[self.confidence, self.confidences(make, len(schedule.sizes))]


def faithfulness(
    trial: Trial,
    heatmap: np.ndarray,
    wanted: Collection[str],
    *,
    steps: int,
    cell: int,
    baseline: Baseline,
    seed: int,
    insertion_start: Baseline = "blur",
) -> dict[str, float]:
    """At least the `wanted` metrics of one map. Metrics that share passes come from the same ones."""
    schedule, fills = Schedule.of(heatmap, steps, cell, seed), baselines_for(trial.image, baseline)
    attributions = schedule.attributions(heatmap)
    scores = {}
    if "deletion" in wanted or "deletion_correlation" in wanted:
        curve = np.mean([trial.deletion_curve(schedule, fill) for fill in fills], axis=0)
        scores["deletion"] = schedule.area(curve)
        scores["deletion_correlation"] = correlation(attributions, -np.diff(curve))
    if "insertion" in wanted or "insertion_correlation" in wanted:
        curve = trial.insertion_curve(schedule, insertion_start)
        scores["insertion"] = schedule.area(curve)
        scores["insertion_correlation"] = correlation(attributions, np.diff(curve))
    if "road" in wanted:
        scores["road"] = schedule.area(trial.road_curve(schedule, seed))
    if "average_drop" in wanted or "increase_in_confidence" in wanted:
        mask = to_unit_range(heatmap)[None, ..., None]
        whole = masked = trial.confidence
        if mask.min() < 1:  # An all-ones map must change nothing, even by rounding.
            (masked,) = trial.confidences(lambda _: mask * trial.image + (1 - mask) * fills.mean(axis=0), 1)
        scores["average_drop"] = (whole - masked) / whole if masked < whole else 0.0
        scores["increase_in_confidence"] = float(masked > whole)
    if "completeness_gap" in wanted:
        start = trial.baseline_logits(baseline)[:, trial.target].mean()
        scores["completeness_gap"] = abs(float(heatmap.sum() - (trial.logits[trial.target] - start)))
    return scores
