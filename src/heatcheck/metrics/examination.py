"""All that a study draws and scores for one image."""

import time
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np

from heatcheck.explainers import attribute, explain, explain_classes, options_of
from heatcheck.metrics import direct
from heatcheck.metrics.assessment import assess, explained_again
from heatcheck.metrics.catalogue import of_family
from heatcheck.metrics.heatmaps import correlation
from heatcheck.models.classifier import Classifier
from heatcheck.models.texture import TextureClassifier
from heatcheck.radiomics.mapping import Attribution
from heatcheck.study.heatmaps import Heatmaps
from heatcheck.study.methods import CONTROLS

Scores = dict[str, float]


@dataclass(frozen=True)
class Examination:
    """`rank` is the image's place in the order of explaining, which says how much of it is scored."""

    classifier: Classifier
    pixels: np.ndarray
    target: int
    masks: dict[str, np.ndarray]
    rank: int
    settings: Heatmaps
    seed: int

    def _within(self, limit: int | None) -> bool:
        return limit is None or self.rank < limit

    @property
    def _faithfulness(self) -> list[str]:
        return self.settings.faithfulness if self._within(self.settings.faithfulness_images) else []

    def _of_cells(self, classifier: TextureClassifier, attribution: Attribution) -> Scores:
        metrics = [name for name in self._faithfulness if name in direct.METRICS]
        scores = direct.score_cells(
            classifier,
            self.pixels,
            self.target,
            attribution,
            metrics,
            steps=self.settings.steps,
            seed=self.seed,
        )
        sizes, empty = np.abs(attribution.cells.values), attribution.inputs.at(attribution.cells.keys) == 0
        residual = {"residual": sizes[empty].sum() / sizes.sum() if sizes.any() else np.nan}
        return residual | {f"direct_{name}": value for name, value in scores.items()}

    def _stability(self, heatmap: np.ndarray, method: str, options: dict[str, Any]) -> Scores:
        given = self.classifier, self.pixels, heatmap, self.target, method, options
        scores = explained_again(*given, metrics=self.settings.properties, seed=self.seed)
        for kind in self.settings.perturbations:
            changes: dict[str, Any] = {
                "perturbation": kind,
                "repeats": self.settings.repeats,
                "seed": self.seed,
            }
            moved = explained_again(*given, metrics=of_family("continuity"), **changes)
            scores |= {f"{kind}_{name}": value for name, value in moved.items()}
        return scores

    def _agreement(self, heatmap: np.ndarray, method: str, options: dict[str, Any]) -> Scores:
        # The libraries need TensorFlow and a model of pixels.
        can = keras.backend.backend() == "tensorflow" and not isinstance(self.classifier, TextureClassifier)
        if not (can and self._within(self.settings.reference_images) and "engine" in options_of(method)):
            return {}
        theirs = explain(
            self.classifier,
            self.pixels[None],
            method,
            self.target,
            self.seed,
            **options | {"engine": "reference"},
        )
        return {"agreement": correlation(heatmap.ravel(), theirs.ravel())}

    def __call__(self, method: str, options: dict[str, Any]) -> tuple[dict[int, np.ndarray], Scores]:
        """A method's maps by class, and the scores of the target's."""
        classifier, started, attributions = self.classifier, time.perf_counter(), []
        every = self.settings.all_classes and method not in CONTROLS
        classes = list(range(len(classifier.class_names or []))) if every else [self.target]
        if isinstance(classifier, TextureClassifier) and "mapping" in options_of(method):
            unmapped = {name: value for name, value in options.items() if name != "mapping"}
            attributions = attribute(
                classifier, np.stack([self.pixels] * len(classes)), method, classes, **unmapped
            )
            drawn = [one.pixels(options.get("mapping", "conserving")) for one in attributions]
        else:
            drawn = list(
                explain_classes(classifier, self.pixels[None], method, classes, self.seed, **options)[0]
            )
        # The first image pays for compilation.
        scores, place = (
            {"seconds": time.perf_counter() - started if self.rank else np.nan},
            classes.index(self.target),
        )

        scoring: dict[str, Any] = {"masks": self.masks, "seed": self.seed, "steps": self.settings.steps}
        scores |= assess(
            classifier, self.pixels, drawn[place], self.target, metrics=self._faithfulness, **scoring
        )
        if attributions and isinstance(classifier, TextureClassifier):
            scores |= self._of_cells(classifier, attributions[place])
        if self._within(self.settings.stability_images):
            scores |= self._stability(drawn[place], method, options)
        return dict(zip(classes, drawn, strict=True)), scores | self._agreement(drawn[place], method, options)
