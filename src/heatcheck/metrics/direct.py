"""Faithfulness of a texture model's attributions as they are, by changing matrix cells instead of pixels."""

from collections.abc import Sequence

import numpy as np

from heatcheck.errors import InputError
from heatcheck.explainers.baselines import baselines_for
from heatcheck.explainers.request import whole_number
from heatcheck.metrics.faithfulness import Trial, faithfulness
from heatcheck.models.texture import EncodedNetwork, TextureClassifier
from heatcheck.radiomics.cells import Cells
from heatcheck.radiomics.mapping import Attribution

_TAKING_AWAY = ("average_drop", "increase_in_confidence", "deletion", "deletion_correlation")
_PUTTING_BACK = ("insertion", "insertion_correlation")
METRICS = (*_TAKING_AWAY, *_PUTTING_BACK)


def score_cells(
    classifier: TextureClassifier,
    image: np.ndarray,
    target: int,
    attribution: Attribution,
    metrics: Sequence[str] = METRICS,
    *,
    steps: int = 20,
    seed: int = 0,
) -> dict[str, float]:
    """The `metrics` of an (H, W, C) image's attribution, with cells in the place of pixels.

    Deletion and Average Drop fade the image's occupied cells to 0, as black pixels leave the matrices.
    Insertion goes from the blurred image's cells to the image's, over those that either occupies.
    """
    if unknown := [name for name in metrics if name not in METRICS]:
        raise InputError(f"{unknown[0]!r} is not defined on cells; choose from {', '.join(METRICS)}.")
    steps, encoder, own = whole_number("steps", steps), classifier.encoder, attribution.inputs
    if not len(own.keys):
        return dict.fromkeys(metrics, np.nan)
    inner = classifier.network(image[None]).inner
    logits = inner.logits(encoder.arrays(own))[0]

    def scored(wanted: set[str], start: Cells) -> dict[str, float]:
        keys = np.union1d(own.keys, start.keys)
        column = own.at(keys)[:, None, None]  # The cells as an image one pixel wide.
        network = EncodedNetwork(
            inner, column.shape, lambda rows: encoder.arrays(Cells(keys, rows[..., 0, 0]))
        )
        return faithfulness(
            Trial(classifier, network, column, logits, target, None),
            attribution.cells.at(keys)[:, None],
            wanted,
            steps=steps,
            cell=1,
            baseline=0.0,
            seed=seed,
            insertion_start=start.at(keys)[:, None, None],
        )

    scores = scored(set(metrics) & set(_TAKING_AWAY), own)
    if wanted := set(metrics) & set(_PUTTING_BACK):
        scores |= scored(wanted, encoder.cells(baselines_for(image, "blur")[0]))
    return {name: float(scores[name]) for name in metrics}
