"""One method on one image: its map and its scores, for studies and the explain command alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from heatcheck.explainers import explain
from heatcheck.metrics.catalogue import METRICS
from heatcheck.metrics.scoring import score
from heatcheck.models.classifier import Classifier

_LOCALISATION = [name for name, metric in METRICS.items() if metric.needs_mask]


def assess(
    classifier: Classifier,
    image: np.ndarray,
    target: int,
    method: str,
    options: Mapping[str, Any],
    *,
    metrics: Sequence[str],
    masks: Mapping[str, np.ndarray],
    seed: int,
    **scoring: Any,
) -> tuple[np.ndarray, dict[str, float]]:
    """The (H, W) map of an (H, W, C) image. Scores against each mask are named `<mask>_<metric>`."""
    images = image[None]
    maps = explain(classifier, images, method, target, seed, **options)
    wanted = ["empty", "sparsity", *metrics]
    scores = score(classifier, images, maps, wanted, target=target, seed=seed, **scoring)
    for name, mask in masks.items():
        scores = scores.join(
            score(classifier, images, maps, _LOCALISATION, mask[None]).add_prefix(f"{name}_")
        )
    return maps[0], scores.iloc[0].to_dict()


def sanity(
    classifier: Classifier,
    image: np.ndarray,
    heatmap: np.ndarray,
    target: int,
    method: str,
    options: Mapping[str, Any],
    seed: int,
) -> dict[str, float]:
    """How alike the method's map stays with random weights, and for another class."""
    metrics = [name for name, metric in METRICS.items() if metric.family == "sanity"]
    again: dict[str, Any] = {"method": method, "method_options": options, "seed": seed}
    return score(classifier, image[None], heatmap[None], metrics, target=target, **again).iloc[0].to_dict()
