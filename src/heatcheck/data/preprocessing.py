"""From an image as a viewer shows it to the array that a network takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image

from heatcheck.data.images import read_image
from heatcheck.study.data import Input


def resize(image: np.ndarray, height: int, width: int, interpolation: str = "bilinear") -> np.ndarray:
    """Resize float32 (H, W) or (H, W, C), with anti-aliasing when it shrinks."""
    if image.ndim == 3:
        return np.dstack([resize(plane, height, width, interpolation) for plane in np.moveaxis(image, 2, 0)])
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling[interpolation.upper()]))


@dataclass(frozen=True)
class Preprocessing:
    """Fit to `height` x `width`, map [0, 1] to `range`, order the channels, then (x - mean) / deviation.

    Without `color` an image is read as grey and repeated over the channels.
    """

    height: int
    width: int
    channels: int
    color: bool = False
    interpolation: str = "bilinear"
    fit: Literal["stretch", "crop"] = "stretch"
    range: tuple[float, float] = (0.0, 1.0)
    order: Literal["rgb", "bgr"] = "rgb"
    mean: tuple[float, ...] = (0.0,)
    deviation: tuple[float, ...] = (1.0,)

    @classmethod
    def of(cls, settings: Input) -> "Preprocessing":
        """A study's models take [0, 1], and normalise inside the network."""
        return cls(settings.size, settings.size, settings.channels, settings.color, settings.interpolation)

    def window(self, height: int, width: int) -> tuple[slice, slice]:
        """The rows and columns of an original of this size that the network sees."""
        rows, columns = height, width
        if self.fit == "crop":
            scale = min(height / self.height, width / self.width)
            rows, columns = max(1, round(self.height * scale)), max(1, round(self.width * scale))
        top, left = (height - rows) // 2, (width - columns) // 2
        return slice(top, top + rows), slice(left, left + columns)

    def fitted(self, image: np.ndarray) -> np.ndarray:
        """(height, width, 1 or 3) in [0, 1]."""
        seen = image[self.window(*image.shape[:2])]
        return np.atleast_3d(np.clip(resize(seen, self.height, self.width, self.interpolation), 0, 1))

    def fitted_mask(self, mask: np.ndarray) -> np.ndarray:
        seen = mask[self.window(*mask.shape)].astype(np.float32)
        return resize(seen, self.height, self.width, "nearest") > 0

    def normalised(self, fitted: np.ndarray) -> np.ndarray:
        """The network's input for one fitted image or a batch of them."""
        low, high = self.range
        pixels = np.broadcast_to(low + (high - low) * fitted, (*fitted.shape[:-1], self.channels))
        pixels = pixels[..., ::-1] if self.order == "bgr" else pixels
        return (pixels - np.array(self.mean, np.float32)) / np.array(self.deviation, np.float32)

    def __call__(self, path: str | Path) -> np.ndarray:
        """The network's (height, width, channels) float32 input for an image file."""
        return self.normalised(self.fitted(read_image(path, color=self.color)))
