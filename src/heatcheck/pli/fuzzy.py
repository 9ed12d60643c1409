"""Trapezoidal sets, and inference with a rule for each pair of them.

A rule fires by the product of its two memberships and scales its conclusion; the conclusions are added, and
the result is their centroid. Memberships sum to 1 and conclusions have equal areas, so that centroid is the
firing-weighted mean of the conclusions' own centroids. At most four rules fire at a pixel.
"""

from collections.abc import Sequence

import numpy as np
import skfuzzy
from scipy.ndimage import map_coordinates

LEVELS = np.linspace(0.1, 1, 19)  # The centres of the sets that a rule can conclude.
NEUTRAL = 9  # The conclusion that favours neither class.
_FLAT = 0.1  # A set's flat top reaches this share of the way to each neighbour's centre.


def centres_at(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """Quantiles of `values`, moved just apart where they tie, as on a black background."""
    centres = np.quantile(values.astype(float), quantiles)
    ramp = 1e-6 * (np.abs(centres).max() or 1) * np.arange(len(centres))
    return np.maximum.accumulate(centres - ramp) + ramp


def trapezoids(centres: Sequence[float] | np.ndarray) -> np.ndarray:
    """Each set's four corners. One set falls exactly where the next rises."""
    points = np.pad(np.asarray(centres, float), 1, "reflect", reflect_type="odd")
    margins = _FLAT * np.diff(points)
    starts, ends = points[:-1] + margins, points[1:] - margins
    return np.column_stack([starts[:-1], ends[:-1], starts[1:], ends[1:]])


def memberships(values: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """(sets, values). The first and the last set also hold everything beyond them."""
    clipped = np.clip(values.astype(float), centres[0], centres[-1])
    return np.stack([skfuzzy.trapmf(clipped, corners) for corners in trapezoids(centres)])


CENTROIDS = np.array([skfuzzy.defuzz(x, skfuzzy.trapmf(x, x), "centroid") for x in trapezoids(LEVELS)])


def _place(values: np.ndarray, centres: Sequence[float]) -> np.ndarray:
    """All of a value's memberships as one number: 3.25 is 0.75 of set 3 and 0.25 of set 4."""
    return np.interp(values, trapezoids(centres)[:, 1:3].ravel(), np.arange(len(centres)).repeat(2))


def infer(
    conclusions: np.ndarray, inputs: Sequence[np.ndarray], centres: Sequence[Sequence[float]]
) -> np.ndarray:
    """The crisp output at each place of the two inputs. `conclusions[i, j]` is an index into `LEVELS`."""
    places = [_place(values, sets) for values, sets in zip(inputs, centres, strict=True)]
    return map_coordinates(CENTROIDS[conclusions], places, np.float32, order=1, mode="nearest")
