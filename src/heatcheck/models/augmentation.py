"""Random warps and changes of brightness for training images. A saved model has no part in them."""

import numpy as np
from scipy import ndimage

from heatcheck.study.models import Augmentation


def augment(images: np.ndarray, settings: Augmentation, rng: np.random.Generator) -> np.ndarray:
    """One affine warp for each of (N, H, W, C) images; the border's pixels fill what comes into view."""
    warped = np.empty_like(images)
    extent = np.array(images.shape[1:3])
    centre = (extent - 1) / 2
    for image, out in zip(images, warped, strict=True):
        angle = np.deg2rad(rng.uniform(-settings.rotation, settings.rotation))
        mirror = -1 if settings.flip and rng.random() < 0.5 else 1
        matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * [1, mirror]
        if settings.shear:
            matrix = matrix @ [[1, np.tan(np.deg2rad(rng.uniform(-settings.shear, settings.shear)))], [0, 1]]
        matrix /= rng.uniform(1 - settings.zoom, 1 + settings.zoom)
        offset = centre - matrix @ (centre + rng.uniform(-settings.shift, settings.shift, 2) * extent)
        for channel in range(image.shape[2]):
            out[..., channel] = ndimage.affine_transform(
                image[..., channel], matrix, offset, order=1, mode="nearest"
            )
        if settings.brightness:
            np.minimum(out * rng.uniform(1 - settings.brightness, 1 + settings.brightness), 1, out=out)
    return warped
