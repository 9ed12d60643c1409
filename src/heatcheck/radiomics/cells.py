"""The five texture matrices of an image as one sorted list of their occupied cells.

A cell's key holds its matrix, its column and its grey level. There is a GLCM for each distance and direction,
a GLRLM for each direction, and one each of the others.

| Family | Level | Column | Value |
| GLCM | The lower of a pair | The higher | Pairs |
| GLRLM, GLSZM | Of a run or zone | Its size | Runs or zones |
| GLDM | Of a pixel | Alike pixels in its window, itself included | Pixels |
| NGTDM | Of a pixel | `PIXELS`, `DISTANCE`, `PRESENT` | Pixels; their summed distance; 1 |
"""

from typing import NamedTuple

import numpy as np

from heatcheck.radiomics import loops
from heatcheck.radiomics.loops import LEVEL_BITS
from heatcheck.study.texture import Texture

FAMILIES = ("glcm", "glrlm", "glszm", "gldm", "ngtdm")
DIRECTIONS = ((0, 1), (1, -1), (1, 0), (1, 1))  # (down, across): 0, 45, 90 and 135 degrees.
PIXELS, DISTANCE, PRESENT = 1, 2, 3
ANY_LEVEL = 256  # A threshold that every neighbour meets.
_MATRIX_SHIFT = LEVEL_BITS + 31


def key_of(matrix: np.ndarray | int, column: np.ndarray | int, level: np.ndarray | int) -> np.ndarray:
    return np.asarray(matrix, np.int64) << _MATRIX_SHIFT | np.asarray(column, np.int64) << LEVEL_BITS | level


def parts_of(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The matrix, column and level of each key."""
    return keys >> _MATRIX_SHIFT, keys >> LEVEL_BITS & 2**31 - 1, keys & 2**LEVEL_BITS - 1


class Cells(NamedTuple):
    """`values` (..., cells) at the sorted, distinct `keys`, and 0 everywhere else."""

    keys: np.ndarray
    values: np.ndarray

    @classmethod
    def summed(cls, keys: np.ndarray, values: np.ndarray) -> "Cells":
        order = np.argsort(keys, kind="stable")  # Keys come in a few sorted stretches, which this merges.
        keys = keys[order]
        first = np.diff(keys, prepend=-1) > 0
        return cls(keys[first], np.bincount(np.cumsum(first) - 1, values[order]))

    def at(self, keys: np.ndarray) -> np.ndarray:
        if not len(self.keys):
            return np.zeros(keys.shape)
        index = np.minimum(np.searchsorted(self.keys, keys), len(self.keys) - 1)
        return np.where(self.keys[index] == keys, self.values[index], 0)


def offsets(settings: Texture) -> list[tuple[int, int]]:
    """(down, across) from a pixel to its partner, for each GLCM."""
    return [(down * step, across * step) for step in settings.distances for down, across in DIRECTIONS]


def family_sizes(settings: Texture) -> tuple[int, ...]:
    """How many matrices each of `FAMILIES` has."""
    return len(offsets(settings)), len(DIRECTIONS), 1, 1, 1


def families(settings: Texture) -> np.ndarray:
    """The index in `FAMILIES` of each matrix."""
    return np.repeat(np.arange(len(FAMILIES)), family_sizes(settings))


def dependence(levels: np.ndarray, settings: Texture, threshold: int) -> np.ndarray:
    """How many pixels of each window are within `threshold` levels of its centre, which is one of them."""
    return loops.window_sums(levels, np.minimum(levels, 1), settings.radius, threshold)


def tones(levels: np.ndarray, settings: Texture) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each pixel's window size and distance from its neighbours' mean; and the totals by level."""
    members = dependence(levels, settings, ANY_LEVEL)
    sums = loops.window_sums(levels, levels, settings.radius, ANY_LEVEL)
    return members, *loops.tones(levels, members, sums, settings.levels)


def count(levels: np.ndarray, settings: Texture) -> Cells:
    """The cells of a C-ordered int32 image of levels up to `settings.levels`, where 0 is background."""
    top = settings.levels
    found = [loops.tally(*loops.pairs(levels, *offset), top) for offset in offsets(settings)]
    for direction in DIRECTIONS:
        keys, pixels = loops.tally(levels, loops.run_lengths(levels, *direction), top)
        found.append((keys, pixels / (keys >> LEVEL_BITS)))
    found.append(loops.tally(levels, loops.zones(levels)[1], top))
    found.append(loops.tally(levels, dependence(levels, settings, settings.threshold), top))
    pixels, distance = tones(levels, settings)[2]
    table = np.stack([pixels, distance, pixels > 0])
    column, level = np.nonzero(table)
    found.append((key_of(0, column + 1, level), table[column, level]))
    return Cells(
        np.concatenate([keys | matrix << _MATRIX_SHIFT for matrix, (keys, _) in enumerate(found)]),
        np.concatenate([values for _, values in found], dtype=float),
    )
