"""From an image as a viewer shows it to the array that a network takes."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image
from scipy import ndimage

from heatcheck.data.images import read_image, read_mask
from heatcheck.errors import InputError
from heatcheck.study.data import Input


def resize(image: np.ndarray, height: int, width: int, interpolation: str = "bilinear") -> np.ndarray:
    """Resize float32 (H, W) or (H, W, C), with anti-aliasing when it shrinks."""
    if image.ndim == 3:
        return np.dstack([resize(plane, height, width, interpolation) for plane in np.moveaxis(image, 2, 0)])
    return np.asarray(Image.fromarray(image).resize((width, height), Image.Resampling[interpolation.upper()]))


@dataclass(frozen=True)
class Preprocessing:
    """Fit to `height` x `width`, map [0, 1] to `range`, order the channels, then (x - mean) / deviation.

    Without `color` an image is read as grey and repeated over the channels. `denoise` is the deviation of a
    Gaussian filter, in pixels of the fitted image. `crop` (to a region, with a `margin`) and `lungs_only`
    need each image's own masks: see `focused`.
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
    denoise: float = 0.0
    crop: Literal["lesion", "lung"] | None = None
    margin: float = 0.0
    lungs_only: bool = False

    @classmethod
    def of(cls, settings: Input) -> "Preprocessing":
        """A study's models take [0, 1], and normalise inside the network."""
        return cls(
            *(settings.size, settings.size, settings.channels, settings.color, settings.interpolation),
            denoise=settings.denoise,
            crop=settings.crop.region if settings.crop else None,
            margin=settings.crop.margin if settings.crop else 0.0,
            lungs_only=bool(settings.mask),
        )

    def focused(self, region: np.ndarray | None, lungs: np.ndarray | None = None) -> "Preprocessing":
        """These steps for one image. Its masks may have any size, and are used where the steps need them."""
        steps = {one.name: getattr(self, one.name) for one in fields(Preprocessing)}
        frame = _frame(region, self.margin) if self.crop and region is not None and region.any() else None
        return _Focused(**steps, frame=frame, lungs=lungs)

    def _seen(self, height: int, width: int) -> tuple[int, int, int, int]:
        """Top, left, height and width of what a crop leaves."""
        if self.crop:
            raise InputError(
                f"The model takes images cropped to the {self.crop}, and this one has no such mask."
            )
        return 0, 0, height, width

    def blanked(self, fitted: np.ndarray) -> np.ndarray:
        """A fitted image with what the model may not see made black."""
        if self.lungs_only:
            raise InputError("The model takes images of the lungs alone, and this one has no lung mask.")
        return fitted

    def window(self, height: int, width: int) -> tuple[slice, slice]:
        """The rows and columns of an original of this size that the network sees."""
        top, left, height, width = self._seen(height, width)
        rows, columns = height, width
        if self.fit == "crop":
            scale = min(height / self.height, width / self.width)
            rows, columns = max(1, round(self.height * scale)), max(1, round(self.width * scale))
        top, left = top + (height - rows) // 2, left + (width - columns) // 2
        return slice(top, top + rows), slice(left, left + columns)

    def fitted(self, image: np.ndarray, blank: bool = True) -> np.ndarray:
        """(height, width, 1 or 3) in [0, 1]. Without `blank`, what lies outside the lungs is kept."""
        seen = image[self.window(*image.shape[:2])]
        fitted = np.atleast_3d(np.clip(resize(seen, self.height, self.width, self.interpolation), 0, 1))
        if self.denoise:
            fitted = ndimage.gaussian_filter(fitted, self.denoise, axes=(0, 1))
        return self.blanked(fitted) if blank else fitted

    def fitted_mask(self, mask: np.ndarray) -> np.ndarray:
        seen = mask[self.window(*mask.shape)].astype(np.float32)
        return resize(seen, self.height, self.width, "nearest") > 0

    def normalised(self, fitted: np.ndarray) -> np.ndarray:
        """The network's input for one fitted image or a batch of them."""
        low, high = self.range
        if (low, high, self.order, self.mean, self.deviation) == (0, 1, "rgb", (0,), (1,)):
            return np.concatenate([fitted] * (self.channels // fitted.shape[-1]), axis=-1, dtype=np.float32)
        pixels = np.broadcast_to(low + (high - low) * fitted, (*fitted.shape[:-1], self.channels))
        pixels = pixels[..., ::-1] if self.order == "bgr" else pixels
        return (pixels - np.array(self.mean, np.float32)) / np.array(self.deviation, np.float32)

    def __call__(self, path: str | Path, mask: str | Path | None = None) -> np.ndarray:
        """The network's (height, width, channels) float32 input for an image file.

        `mask` is the file of the region that the model takes, if it was trained on crops or on lungs alone.
        """
        region = None if mask is None else read_mask(mask)
        return self.normalised(self.focused(region, region).fitted(read_image(path, color=self.color)))


def _frame(region: np.ndarray, margin: float) -> np.ndarray:
    """The widened bounding box as shares of the sides: ((top, left), (bottom, right))."""
    (rows, columns), *_ = ndimage.find_objects(region.astype(np.uint8))
    low, high = np.array([[rows.start, columns.start], [rows.stop, columns.stop]])
    return np.clip([low - margin * (high - low), high + margin * (high - low)] / np.array(region.shape), 0, 1)


@dataclass(frozen=True)
class _Focused(Preprocessing):
    frame: np.ndarray | None = field(default=None, compare=False)
    lungs: np.ndarray | None = field(default=None, compare=False)

    def _seen(self, height: int, width: int) -> tuple[int, int, int, int]:
        if self.frame is None:
            return super()._seen(height, width)
        (top, left), (bottom, right) = np.rint(self.frame * [height, width]).astype(int).tolist()
        top, left = min(top, height - 1), min(left, width - 1)
        return top, left, max(bottom - top, 1), max(right - left, 1)

    def blanked(self, fitted: np.ndarray) -> np.ndarray:
        if self.lungs is None or not self.lungs_only:
            return super().blanked(fitted)
        return fitted * self.fitted_mask(self.lungs)[..., None]
