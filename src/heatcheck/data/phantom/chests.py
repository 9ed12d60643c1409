"""Seeded synthetic chest radiographs whose lungs and lesions are known exactly.

Coordinates run from -1 to 1, x to the right and y down. Anatomy and noise depend on the seed alone, so two
classes drawn with one seed are equal outside their lesion masks.
"""

from collections.abc import Callable

import numpy as np
from scipy import ndimage

from heatcheck.data.phantom.drawing import Phantom, check_label, inside, plant_marker, texture

CLASSES = ("COVID", "Lung_Opacity", "Normal", "Viral Pneumonia")


def _anatomy(rng: np.random.Generator, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The radiograph of a healthy chest, and its lung fields."""
    vary, size, side = rng.uniform, len(x), np.abs(x)
    half_width = 0.27 + 0.66 * inside(-0.80 + 0.12 * side - y, 0.07) - 0.05 * y
    body = inside(side - half_width, 0.05)
    cage = (side / vary(0.70, 0.78)) ** 2.6 + (np.maximum(0.3 - y, 0) / vary(1.02, 1.10)) ** 2.6
    dome = vary(0.42, 0.58) + 0.06 * (x > 0) + 1.3 * (side - 0.33) ** 2
    heart = inside(np.hypot((x - 0.11 - 0.2 * (y - 0.3)) / vary(0.26, 0.33), (y - 0.36) / 0.32) - 1, 0.09)
    midline = inside(side - 0.11 - 0.05 * np.exp(-(((y + 0.25) / 0.1) ** 2)) * (x > 0), 0.035)
    lungs = inside(cage - 1, 0.09) * inside(y - dome, 0.025) * (1 - heart) * (1 - midline)

    spacing, phase = vary(0.155, 0.19), vary(0, 1)
    behind = (y + 0.45 * side - 1.15 * side**2) / spacing + phase
    in_front = (y + 0.75 * side) / (1.3 * spacing) + phase
    ribs = 0.085 * inside(0.25 - np.cos(2 * np.pi * behind), 0.45)
    ribs += 0.03 * inside(0.4 - np.cos(2 * np.pi * in_front), 0.5) * inside(0.3 - side, 0.1)
    ribs *= inside(cage - 1.2, 0.1) * (0.35 + 0.65 * lungs)
    collar = inside(np.abs(y + vary(0.50, 0.58) + 0.28 * side) - 0.028, 0.015)
    collar *= inside(np.abs(side - 0.42) - 0.33, 0.04)
    spine = inside(side - 0.075, 0.025) * (0.07 + 0.018 * np.cos(2 * np.pi * y / 0.12))
    trachea = inside(side - 0.035, 0.015) * inside(y + 0.25, 0.08)
    from_hilum, around_hilum = np.hypot(side - 0.13, y + 0.02), np.arctan2(y + 0.02, side - 0.05)
    branches = np.cos(13 * around_hilum + 2.2 * texture(rng, size, 9))
    vessels = np.exp(-from_hilum / 0.24) * (0.20 + 0.09 * branches) + 0.008 * texture(rng, size, 40)
    stomach = inside(np.hypot((x - vary(0.3, 0.45)) / 0.14, (y - 0.8) / 0.07) - 1, 0.35)

    tissue = 0.40 + 0.24 * inside(cage - 1.45, 0.35) + 0.10 * inside(dome - y, 0.15) + 0.04 * heart
    air = 0.17 + vessels + 0.10 * cage**2
    image = tissue * (1 - lungs) + air * lungs + ribs + spine + 0.10 * collar - 0.16 * (trachea + stomach)
    return 0.04 + body * (image + 0.012 * texture(rng, size, 6)), lungs > 0.5


def _patch(rng: np.random.Generator, allowed: np.ndarray, radius: float) -> np.ndarray:
    """An irregular patch about a random allowed pixel: 1 in its core, exactly 0 beyond its rim."""
    size = len(allowed)
    row, column = rng.choice(np.argwhere(allowed))
    rows, columns = np.indices(allowed.shape)
    distance = np.hypot((rows - row) / 1.2, columns - column) / (radius * size / 2)
    return np.clip(3 * (1 - distance * (1 + 0.12 * texture(rng, size, 10))), 0, 1)


def _ground_glass(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, deep: np.ndarray) -> np.ndarray:
    """A grainy haze in the periphery of each lung."""
    outer = deep & (np.abs(x) > 0.4) & (y > -0.3)
    haze = sum(_patch(rng, outer & (side * x > 0), rng.uniform(0.22, 0.28)) for side in (-1, 1))
    return haze * np.clip(0.22 + 0.15 * texture(rng, len(x), 44), 0.02, None)


def _consolidation(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, deep: np.ndarray) -> np.ndarray:
    """One dense, smooth opacity."""
    return _patch(rng, deep, rng.uniform(0.25, 0.31)) * rng.uniform(0.48, 0.58)


def _streaks(rng: np.random.Generator, x: np.ndarray, y: np.ndarray, deep: np.ndarray) -> np.ndarray:
    """A region of coarse linear markings."""
    lines = np.cos(2 * np.pi * (x + 0.2 * rng.uniform(-1, 1) * y) / 0.14 + 0.6 * texture(rng, len(x), 8))
    return _patch(rng, deep, rng.uniform(0.27, 0.34)) * (0.22 + 0.20 * lines)


_LESIONS: dict[str, Callable[..., np.ndarray]] = {
    "COVID": _ground_glass,
    "Lung_Opacity": _consolidation,
    "Viral Pneumonia": _streaks,
}


def chest(label: str, *, size: int, seed: int, marker: bool = False) -> Phantom:
    """A (size, size) float32 image in [0, 1] of one of `CLASSES`, with boolean masks.

    `marker=True` plants a shortcut: a bright corner glyph that gives the class away.
    """
    check_label(label, CLASSES)
    rng, lesion_rng = np.random.default_rng(seed).spawn(2)
    down, across = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    tilt, shift, zoom = rng.uniform(-0.06, 0.06), rng.uniform(-0.06, 0.06, 2), rng.uniform(0.92, 1.08, 2)
    x, y = (across + tilt * down + shift[0]) * zoom[0], (down - tilt * across + shift[1]) * zoom[1]
    image, lungs = _anatomy(rng, x, y)

    lesion = np.zeros_like(image)
    if label in _LESIONS:
        depth = ndimage.distance_transform_edt(lungs) / (size / 2)
        lesion = _LESIONS[label](lesion_rng, x, y, depth > 0.07)
        lesion *= np.minimum(depth / 0.05, 1) * lesion_rng.uniform(0.85, 1.1)
    exposed = np.clip(image + lesion, 0, 1) ** rng.uniform(0.85, 1.15) * rng.uniform(0.92, 1.05)
    image = np.clip(exposed + rng.normal(0, 0.008, image.shape), 0, 1).astype(np.float32)
    marker_mask = plant_marker(image, CLASSES.index(label)) if marker else np.zeros_like(lungs)
    return Phantom(image, lungs, lesion > 0, marker_mask)
