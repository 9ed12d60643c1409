"""Cells as one dense array from which the features follow exactly: a padded list for each matrix."""

import math
from dataclasses import dataclass

import numpy as np

from heatcheck.radiomics.arrays import Array, Arrays
from heatcheck.radiomics.cells import family_sizes, key_of, parts_of
from heatcheck.radiomics.formulas import Lists, all_features
from heatcheck.study.texture import Texture


@dataclass(frozen=True)
class Packing:
    """An array (4, slots) whose rows are the fields of `Lists`.

    Each family has `matrices` lists of `room` slots. The NGTDM has a fixed slot for every cell.
    """

    n_levels: int
    matrices: tuple[int, ...]
    room: tuple[int, ...]

    @classmethod
    def for_any(cls, settings: Texture, height: int, width: int) -> "Packing":
        """Room for all the cells of any two images of this size, as an image and its baseline need."""
        top, pixels = settings.levels, 2 * height * width
        sized = (
            math.isqrt(2 * pixels * top) + 1
        )  # m different runs or zones cover at least m**2 / 2 top pixels.
        runs, windows = top * max(height, width), top * (2 * settings.radius + 1) ** 2
        room = (min(bound, pixels) for bound in (top * (top + 1) // 2, min(sized, runs), sized, windows))
        return cls(top, family_sizes(settings), (*room, 3 * top))

    @classmethod
    def just_for(cls, keys: np.ndarray, n_levels: int, matrices: tuple[int, ...]) -> "Packing":
        used = np.diff(_first_cells(keys, sum(matrices)))
        room = np.maximum.reduceat(used, np.cumsum([0, *matrices[:-1]]))[:-1]
        return cls(n_levels, matrices, (*np.maximum(room, 1).tolist(), 3 * n_levels))

    @property
    def shape(self) -> tuple[int, ...]:
        return len(Lists._fields), int(np.dot(self.matrices, self.room))

    def pack(self, keys: np.ndarray, dtype: type = np.float32) -> tuple[np.ndarray, np.ndarray]:
        """An array that lists these cells, all still 0, and the flat index of each one's value."""
        (_, column, level), first = parts_of(keys), _first_cells(keys, sum(self.matrices))
        starts = np.cumsum([0, *np.repeat(self.room, self.matrices)])
        array: np.ndarray = np.ones(self.shape, dtype)
        slots = np.arange(len(keys))
        array[0] = array[3] = 0
        for start, begin, end in zip(starts[:-2], first[:-2], first[1:-1], strict=True):
            listed, own = array[:, start : start + end - begin], column[begin:end]
            listed[1], listed[2], listed[3, 1:] = level[begin:end], own, np.cumsum(own[1:] != own[:-1])
            slots[begin:end] += start - begin
        tones = slice(first[-2], None)
        slots[tones] = starts[-2] + (column[tones] - 1) * self.n_levels + level[tones] - 1
        return array, slots

    def features(self, xp: Arrays, values: Array, packed: Array) -> Array:
        """The features (images, 64) of a batch `packed`, whose first row is given apart as `values`."""
        fields, families, start = [values, packed[:, 1], packed[:, 2], packed[:, 3]], [], 0
        for matrices, room in zip(self.matrices, self.room, strict=True):
            part, shape = slice(start, start + matrices * room), (-1, matrices, room)
            families.append(Lists(*(xp.reshape(field[:, part], shape) for field in fields)))
            start = part.stop
        return all_features(xp, families, self.n_levels)


def _first_cells(keys: np.ndarray, matrices: int) -> np.ndarray:
    """Where each matrix starts among the keys, and where the last one ends."""
    return np.searchsorted(keys, key_of(np.arange(matrices + 1), 0, 0))
