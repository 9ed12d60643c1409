"""The scores of one map of one image, for studies and the explain command alike."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from heatcheck.metrics.catalogue import of_family
from heatcheck.metrics.scoring import score
from heatcheck.models.classifier import Classifier


def assess(
    classifier: Classifier,
    image: np.ndarray,
    heatmap: np.ndarray,
    target: int,
    *,
    metrics: Sequence[str],
    masks: Mapping[str, np.ndarray],
    seed: int,
    **scoring: Any,
) -> dict[str, float]:
    """Scores of the (H, W) map of an (H, W, C) image. Those against a mask are named `<mask>_<metric>`."""
    images, maps = image[None], heatmap[None]
    wanted = ["empty", "sparsity", *metrics]
    scores = score(classifier, images, maps, wanted, target=target, seed=seed, **scoring)
    for name, mask in masks.items():
        scores = scores.join(
            score(classifier, images, maps, of_family("localisation"), mask[None]).add_prefix(f"{name}_")
        )
    return scores.iloc[0].to_dict()


def explained_again(
    classifier: Classifier,
    image: np.ndarray,
    heatmap: np.ndarray,
    target: int,
    method: str,
    options: Mapping[str, Any],
    *,
    metrics: Sequence[str],
    **scoring: Any,
) -> dict[str, float]:
    """The metrics that run the method again, on another image, network, class or seed."""
    again: dict[str, Any] = {"method": method, "method_options": options, **scoring}
    return score(classifier, image[None], heatmap[None], metrics, target=target, **again).iloc[0].to_dict()
