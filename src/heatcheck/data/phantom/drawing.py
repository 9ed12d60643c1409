"""What all phantoms are drawn with."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from heatcheck.errors import InputError

_GLYPHS = ("111 100 111", "100 100 111", "111 111 111", "101 010 101")


class Phantom(NamedTuple):
    image: np.ndarray
    lung_mask: np.ndarray
    lesion_mask: np.ndarray
    marker_mask: np.ndarray


def inside(distance: np.ndarray, softness: float) -> np.ndarray:
    """1 where `distance` is negative and 0 where it is positive, with a soft edge."""
    return 0.5 - 0.5 * np.tanh(distance / softness)


def texture(rng: np.random.Generator, size: int, cells: int) -> np.ndarray:
    """Smooth noise of about unit deviation, with `cells` features across the image."""
    return ndimage.zoom(rng.standard_normal((cells, cells)), size / cells, order=2, mode="reflect")


def check_label(label: str, classes: tuple[str, ...]) -> None:
    if label not in classes:
        raise InputError(f"The phantom has no class {label!r}; it has {', '.join(classes)}.")


def plant_marker(image: np.ndarray, index: int) -> np.ndarray:
    """Draw the class's own glyph in the class's own corner, and return where it is."""
    cell = max(1, len(image) // 24)
    near, far = slice(cell // 2, cell // 2 + 3 * cell), slice(-1 - cell // 2 - 3 * cell, -1 - cell // 2)
    corner = (far if index // 2 else near, far if index % 2 else near)
    glyph = np.array([[int(bit) for bit in row] for row in _GLYPHS[index].split()])
    image[corner] = np.kron(glyph, np.ones((cell, cell)))
    mask = np.zeros(image.shape, bool)
    mask[corner] = True
    return mask
