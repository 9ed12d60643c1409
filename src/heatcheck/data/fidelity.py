"""What preprocessing loses: the SSIM of an image with its preprocessed self, resized back."""

import numpy as np

from heatcheck.data.preprocessing import resize


def restored(fitted: np.ndarray, original: np.ndarray, interpolation: str) -> np.ndarray:
    """A preprocessed image in the shape of its original."""
    return np.clip(resize(fitted, original.shape[0], original.shape[1], interpolation), 0, 1).reshape(
        original.shape
    )


def _window_means(x: np.ndarray) -> np.ndarray:
    """Over each 7 x 7 window that fits, as three pairs and a single."""
    twos = x[:-1] + x[1:]
    x = twos[:-5] + twos[2:-3] + twos[4:-1] + x[6:]
    twos = x[:, :-1] + x[:, 1:]
    return (twos[:, :-5] + twos[:, 2:-3] + twos[:, 4:-1] + x[:, 6:]) / 49


def ssim(original: np.ndarray, fitted: np.ndarray, interpolation: str) -> float:
    """Wang et al. 2004 as scikit-image computes it, only faster. NaN for an image under 7 pixels."""
    if min(original.shape[:2]) < 7:
        return np.nan
    x, y = original, restored(fitted, original, interpolation)
    mean_x, mean_y, squares, products = map(_window_means, (x, y, x * x + y * y, x * y))
    crossed, squared = 2 * mean_x * mean_y, mean_x**2 + mean_y**2
    luminance = (crossed + 0.01**2) / (squared + 0.01**2)
    steadying = 0.03**2 * 48 / 49  # The variances are a sample's.
    structure = (2 * products - crossed + steadying) / (squares - squared + steadying)
    return float(np.mean(luminance * structure, dtype=np.float64))
