"""From pixels to the one array that a texture model takes."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from heatcheck.errors import InputError
from heatcheck.radiomics import quantise
from heatcheck.radiomics.cells import DIRECTIONS, FAMILIES, PRESENT, Cells, count, families, parts_of
from heatcheck.radiomics.packing import Packing
from heatcheck.study.texture import Texture

_SMALLEST_SIDE = 32  # The usual trunks halve a picture five times.


class Encoder(ABC):
    """Called on images (N, height, width, channels) in [0, 1], it gives float32 (N, *shape).

    Channels are averaged, and black is background. The model's inputs have keys, as the exact cells do.
    """

    shape: tuple[int, ...]

    def __init__(self, settings: Texture, height: int, width: int) -> None:
        self.settings, self.height, self.width = settings, height, width

    @abstractmethod
    def input_keys(self, keys: np.ndarray) -> np.ndarray:
        """The key of the input that each exact cell is added to."""

    @abstractmethod
    def blank(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An input in which these are all 0, and their flat indices. They may be those of two images."""

    def levels(self, image: np.ndarray) -> np.ndarray:
        if image.ndim != 3 or image.shape[:2] != (self.height, self.width):
            raise InputError(
                f"Expected an image of shape ({self.height}, {self.width}, C); got {image.shape}."
            )
        return quantise(image[..., 0] if image.shape[-1] == 1 else image.mean(axis=-1), self.settings.levels)

    def merged(self, exact: Cells) -> Cells:
        return Cells.summed(self.input_keys(exact.keys), exact.values)

    def cells(self, image: np.ndarray) -> Cells:
        """The inputs that are not 0 for one image."""
        return self.merged(count(self.levels(image), self.settings))

    def arrays(self, cells: Cells) -> np.ndarray:
        """A batch of inputs, one for each row of `cells.values`."""
        (blank, slots), values = self.blank(cells.keys), np.atleast_2d(cells.values)
        batch = np.repeat(blank[None], len(values), axis=0)
        batch.reshape(len(values), -1)[:, slots] = values
        return batch

    def __call__(self, images: ArrayLike) -> np.ndarray:
        images = np.asarray(images)
        batch = np.empty((len(images), *self.shape), np.float32)
        for index, image in enumerate(images):
            batch[index] = self.arrays(self.cells(image))[0]
        return batch


class ListEncoder(Encoder):
    """Every cell as it is, for the features."""

    def __init__(self, settings: Texture, height: int, width: int) -> None:
        super().__init__(settings, height, width)
        self.packing = Packing.for_any(settings, height, width)
        self.shape = self.packing.shape

    def input_keys(self, keys: np.ndarray) -> np.ndarray:
        return keys

    def merged(self, exact: Cells) -> Cells:
        return exact

    def blank(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.packing.pack(keys)


class PictureEncoder(Encoder):
    """A square picture with a row for each level, and a channel for each GLCM distance and other family.

    Directions are added. Where sizes outnumber the columns, the first half are exact and the rest geometric.
    """

    def __init__(self, settings: Texture, height: int, width: int) -> None:
        super().__init__(settings, height, width)
        family, side = families(settings), max(settings.levels, _SMALLEST_SIDE)
        distances = len(settings.distances)
        self.shape = side, side, distances + len(FAMILIES) - 1
        self._channel = np.where(family, family + distances - 1, np.arange(len(family)) // len(DIRECTIONS))
        largest = settings.levels, max(height, width), height * width, (2 * settings.radius + 1) ** 2, PRESENT
        self._largest = np.maximum(largest, side)[family]

    def input_keys(self, keys: np.ndarray) -> np.ndarray:
        (matrix, column, level), side = parts_of(keys), self.shape[0]
        half, largest = side // 2, self._largest[matrix]
        geometric = half + (side - half) * np.log(column / (half + 1)) / np.log((largest + 1) / (half + 1))
        binned = np.where((column > half) & (largest > side), np.minimum(geometric, column - 1), column - 1)
        return np.ravel_multi_index((level - 1, binned.astype(int), self._channel[matrix]), self.shape)

    def blank(self, keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.zeros(self.shape, np.float32), keys


def encoder_for(settings: Texture, size: int | tuple[int, int]) -> Encoder:
    """The encoder of square images of side `size`, or of images of (height, width)."""
    height, width = size if isinstance(size, tuple) else (size, size)
    return (ListEncoder if settings.form == "features" else PictureEncoder)(settings, height, width)
