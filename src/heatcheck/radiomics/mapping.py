"""From the attributions of a texture model's inputs back to the pixels that formed them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from heatcheck.errors import InputError
from heatcheck.radiomics import loops
from heatcheck.radiomics.cells import (
    ANY_LEVEL,
    DIRECTIONS,
    DISTANCE,
    PIXELS,
    PRESENT,
    Cells,
    count,
    dependence,
    key_of,
    offsets,
    tones,
)
from heatcheck.radiomics.encoding import Encoder
from heatcheck.study.texture import Texture

MAPPINGS = ("conserving", "whole")


def check_mapping(mapping: object) -> None:
    if mapping not in MAPPINGS:
        raise InputError(f"mapping must be 'conserving' or 'whole'; got {mapping!r}.")


def _spread(levels: np.ndarray, settings: Texture, worth: Cells, divided: bool) -> Iterator[np.ndarray]:
    """Each family's map, when each occurrence of a cell has its `worth`, whole or `divided` among pixels.

    Background is in no cell, so it finds a worth of 0.
    """
    (height, width), pair_offsets = levels.shape, offsets(settings)
    runs, zones = len(pair_offsets), len(pair_offsets) + len(DIRECTIONS)

    def each_pixel(matrix: int, size: np.ndarray) -> np.ndarray:
        return worth.at(key_of(matrix, size, levels)) / (np.maximum(size, 1) if divided else 1)

    def over_window(values: np.ndarray, threshold: int) -> np.ndarray:
        return loops.window_sums(levels, values, settings.radius, threshold) * (levels > 0)

    pairs, reach = np.zeros(levels.shape), max(settings.distances)
    for matrix, (down, across) in enumerate(pair_offsets):
        low, high = loops.pairs(levels, down, across)
        first = worth.at(key_of(matrix, high, low)) / (2 if divided else 1)
        pairs += first + np.pad(first, reach)[reach - down :, reach - across :][:height, :width]
    yield pairs
    lengths = (loops.run_lengths(levels, *direction) for direction in DIRECTIONS)
    yield np.sum([each_pixel(matrix, length) for matrix, length in enumerate(lengths, runs)], axis=0)
    first_pixels, sizes = loops.zones(levels)
    yield each_pixel(zones, sizes.ravel()[first_pixels])
    alike = dependence(levels, settings, settings.threshold)
    yield over_window(each_pixel(zones + 1, alike), settings.threshold)

    members, distances, (pixels, _) = tones(levels, settings)
    by_level = worth.at(key_of(zones + 2, np.arange(PRESENT + 1)[:, None], np.arange(len(pixels))))
    centre = by_level[PIXELS] + by_level[PRESENT] / (np.maximum(pixels, 1) if divided else 1)
    window = by_level[DISTANCE][levels] * (distances / np.maximum(members, 1) if divided else members > 1)
    yield centre[levels] * (members > 1) + over_window(window, ANY_LEVEL)


@dataclass(frozen=True)
class Attribution:
    """The attributions `cells` of a texture model's inputs, for the image that has these `levels`."""

    encoder: Encoder
    levels: np.ndarray
    cells: Cells

    @cached_property
    def _exact(self) -> Cells:
        return count(self.levels, self.encoder.settings)

    @cached_property
    def inputs(self) -> Cells:
        """The image's own inputs that are not 0."""
        return self.encoder.merged(self._exact)

    @property
    def total(self) -> float:
        return float(self.cells.values.sum())

    @property
    def residual(self) -> float:
        """What falls on cells that are empty in this image: evidence from textures that it lacks."""
        return float(self.cells.values[self.inputs.at(self.cells.keys) == 0].sum())

    def by_family(self, mapping: str = "conserving") -> np.ndarray:
        """Maps (5, H, W), in the order of `cells.FAMILIES`."""
        check_mapping(mapping)
        divided, keys = mapping == "conserving", self.encoder.input_keys(self._exact.keys)
        worth = Cells(self._exact.keys, self.cells.at(keys) / (self.inputs.at(keys) if divided else 1))
        maps = np.stack(list(_spread(self.levels, self.encoder.settings, worth, divided)))
        if divided:
            return maps
        high, low = maps.max(axis=(1, 2), keepdims=True), maps.min(axis=(1, 2), keepdims=True)
        return maps / np.where(high > 0, high, np.where(low < 0, -low, 1))

    def pixels(self, mapping: str = "conserving") -> np.ndarray:
        """The float32 map (H, W). A conserving one sums to `total - residual`."""
        return self.by_family(mapping).sum(axis=0).astype(np.float32)
