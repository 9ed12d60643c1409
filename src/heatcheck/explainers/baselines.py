"""What stands in for a pixel that is taken away."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import gaussian_filter

from heatcheck.errors import InputError

Baseline = ArrayLike | str
_BLUR_SHARE_OF_SIDE = 0.05


def baselines_for(image: np.ndarray, baseline: Baseline) -> np.ndarray:
    """The baseline images (B, H, W, C) of one image, in the units that the model takes.

    `baseline` is a value, a value for each channel, an image, a set of images, or "blur". The result may be
    a read-only view, so that a large set is never copied.
    """
    if isinstance(baseline, str):
        if baseline != "blur":
            raise InputError(
                f"baseline must be a value, an image, a set of images or 'blur'; got {baseline!r}."
            )
        sigma = _BLUR_SHARE_OF_SIDE * max(image.shape[:2])
        return gaussian_filter(image.astype(np.float32), (sigma, sigma, 0))[None]
    values = np.asarray(baseline)
    is_set = values.ndim == 4 and len(values) > 0 and values.shape[1:] == image.shape
    if values.dtype.kind not in "buif" or not (is_set or values.shape in ((), image.shape[-1:], image.shape)):
        raise InputError(
            f"baseline must be a value, {image.shape[-1]} channel values, an image of shape {image.shape} or "
            f"a set of such images; got {values.dtype} of shape {values.shape}."
        )
    if not np.isfinite([values.min(), values.max()]).all():
        raise InputError("baseline has NaN or infinite values.")
    return values if is_set else np.broadcast_to(values.astype(np.float32), (1, *image.shape))
