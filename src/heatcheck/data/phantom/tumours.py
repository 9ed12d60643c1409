"""Seeded synthetic ultrasound views of a pelvic tumour whose outline is known exactly.

Coordinates run from -1 to 1, x to the right and y down. The scene, the speckle and the tumour's place and
size depend on the seed alone, so two classes drawn with one seed are equal outside their lesion masks.
"""

import numpy as np
from scipy import ndimage

from heatcheck.data.phantom.drawing import Phantom, check_label, inside, plant_marker, texture

TUMOURS = ("benign", "malignant")


def _pelvis(rng: np.random.Generator, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The echoes of normal tissue, and the fan that the probe sees."""
    depth, bearing = np.hypot(x, y + 1.35), np.arctan2(x, y + 1.35)
    fan = inside(np.abs(bearing) - rng.uniform(0.62, 0.72), 0.01) * inside(np.abs(depth - 1.38) - 0.92, 0.015)
    wall = np.cos(2 * np.pi * depth / 0.13 + texture(rng, len(x), 5)) * inside(depth - 0.8, 0.1)
    tissue = 0.50 - 0.05 * depth + 0.09 * wall + 0.05 * texture(rng, len(x), 7)
    return tissue + 0.025 * texture(rng, len(x), 20), fan


def _lobes(rng: np.random.Generator, angle: np.ndarray) -> np.ndarray:
    """A closed, wavy line between -1 and 1."""
    orders = rng.choice(np.arange(3, 9), 3, replace=False)
    return np.mean([np.cos(order * angle + rng.uniform(0, 2 * np.pi)) for order in orders], 0)


def _nodules(rng: np.random.Generator, reach: np.ndarray, angle: np.ndarray) -> np.ndarray:
    """Two to four solid growths from the wall: 1 in their cores."""
    place, count = reach * np.exp(1j * angle), rng.integers(2, 5)
    bearings = 2 * np.pi * (rng.uniform() + (np.arange(count) + rng.uniform(-0.25, 0.25, count)) / count)
    centres = rng.uniform(0.45, 0.7, count) * np.exp(1j * bearings)
    return np.max([inside(np.abs(place - centre) - rng.uniform(0.24, 0.36), 0.05) for centre in centres], 0)


def _speckle(rng: np.random.Generator, size: int) -> np.ndarray:
    """A grain about 1, drawn out across the beam."""
    grain = ndimage.gaussian_filter(rng.standard_normal((size, size)), (size / 250, size / 110))
    return 1 + 0.13 * grain / grain.std()


def tumour(label: str, *, size: int, seed: int, marker: bool = False) -> Phantom:
    """A (size, size) float32 image in [0, 1] of one of `TUMOURS`, with boolean masks and no lungs.

    A benign tumour is a dark cyst with a thin, smooth wall. A malignant one has a thick, lobed wall and solid
    nodules. `marker=True` plants a shortcut: a bright corner glyph that gives the class away.
    """
    check_label(label, TUMOURS)
    rng, own_rng = np.random.default_rng(seed).spawn(2)
    y, x = np.mgrid[-1 : 1 : size * 1j, -1 : 1 : size * 1j]
    tissue, fan = _pelvis(rng, x, y)

    radius, oblong = rng.uniform(0.3, 0.46), rng.uniform(1, 1.18)
    centre = complex(rng.uniform(-0.2, 0.2), rng.uniform(0, 0.3))
    turned = (x + 1j * y - centre) * np.exp(1j * rng.uniform(0, np.pi)) / radius
    place = turned.real / oblong + 1j * turned.imag * oblong
    reach, angle = np.abs(place), np.angle(place)  # `reach` is 1 on the outline
    # Sound crosses fluid with little loss, so the tissue behind a cyst is brighter.
    tissue += 0.07 * inside(np.abs(x - centre.real) - 0.8 * radius, 0.08) * inside(centre.imag - y, 0.1)

    if label == "malignant":
        reach = reach / (1 + 0.2 * _lobes(own_rng, angle))
        wall = 0.13 + 0.08 * _lobes(own_rng, angle)
        solid = np.maximum(inside(1 - wall - reach, 0.04), _nodules(own_rng, reach, angle))
        fluid = own_rng.uniform(0.02, 0.1)
    else:
        # Cloudier fluid makes up for the missing nodules, so brightness alone says little.
        solid, fluid = inside(0.88 - reach, 0.04), own_rng.uniform(0.1, 0.33)
    growth = fluid + solid * (rng.uniform(0.62, 0.74) - fluid)
    cover = np.clip((1 - reach) / 0.04, 0, 1)

    echoes = (tissue + cover * (growth - tissue)) * _speckle(rng, size) * fan
    image = np.clip(np.clip(echoes, 0, 1) ** rng.uniform(0.85, 1.2) * rng.uniform(0.8, 1.15), 0, 1)
    image, nothing = image.astype(np.float32), np.zeros((size, size), bool)
    marker_mask = plant_marker(image, TUMOURS.index(label)) if marker else nothing.copy()
    return Phantom(image, nothing, cover > 0, marker_mask)
