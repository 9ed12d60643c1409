"""Maps that know nothing about the model. A method that does not beat them has shown nothing."""

import zlib

import numpy as np
from skimage.filters import sobel

from heatcheck.explainers.request import Request


def random(request: Request) -> np.ndarray:
    """Uniform noise, drawn from the seed and the image's content."""
    maps = request.blank_maps()
    for index, image in enumerate(request.images):
        rng = np.random.default_rng([request.seed, zlib.crc32(image.astype(np.float32).tobytes())])
        maps[index] = rng.random(image.shape[:2], dtype=np.float32)
    return maps


def center(request: Request) -> np.ndarray:
    """A centred Gaussian blob whose deviation is a quarter of each side."""
    rows, columns = ((np.arange(side) - (side - 1) / 2) / (side / 4) for side in request.images.shape[1:3])
    return request.blank_maps() + np.exp(-(rows[:, None] ** 2 + columns**2) / 2).astype(np.float32)


def edges(request: Request) -> np.ndarray:
    """The Sobel gradient magnitude of the mean of the channels."""
    maps = request.blank_maps()
    for index, image in enumerate(request.images):
        maps[index] = sobel(image.mean(axis=-1, dtype=np.float32))
    return maps
