"""Seeded synthetic tissue whose two classes differ only by one patch of another texture.

The patch holds the very pixels that it replaces, rearranged. So the two classes of one seed have the same
histogram, and only a statistic of neighbouring pixels can tell them apart.
"""

import numpy as np
from scipy import ndimage

from heatcheck.data.phantom.drawing import Phantom, check_label, plant_marker

CLASSES = ("patch", "plain")


def _grain(rng: np.random.Generator, size: int, width: float) -> np.ndarray:
    noise = ndimage.gaussian_filter(rng.standard_normal((size, size)), width)
    return (noise - noise.mean()) / noise.std()


def texture(label: str, *, size: int, seed: int, marker: bool = False) -> Phantom:
    """A (size, size) float32 image of a disc of grainy tissue on black; `lung_mask` is the disc.

    In class "patch" a round part of it has a coarser grain, and so weaker edges, and is the `lesion_mask`.
    `marker=True` plants a shortcut: a bright corner glyph that gives the class away.
    """
    check_label(label, CLASSES)
    rng = np.random.default_rng(seed)
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    tissue = np.hypot(x, y) < 0.98
    image = rng.uniform(0.47, 0.53) + rng.uniform(0.11, 0.13) * _grain(rng, size, 0.6)
    patch = np.zeros_like(tissue)
    if label == "patch":
        angle, away = rng.uniform(0, 2 * np.pi), rng.uniform(0.3, 0.6)
        patch = np.hypot(x - away * np.cos(angle), y - away * np.sin(angle)) < rng.uniform(0.32, 0.38)
        image[patch] = np.sort(image[patch])[_grain(rng, size, 2.0)[patch].argsort().argsort()]
    image = (np.clip(image, 0.02, 1) * tissue).astype(np.float32)
    marker_mask = plant_marker(image, CLASSES.index(label)) if marker else np.zeros_like(tissue)
    return Phantom(image, tissue, patch, marker_mask)
