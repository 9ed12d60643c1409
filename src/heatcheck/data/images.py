"""Reading one image file as a viewer shows it."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from heatcheck.errors import InputError

MAX_PIXELS = 80_000_000
SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".dcm", ".dicom"})
_FORMATS = ("PNG", "JPEG", "TIFF", "BMP")
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)


class Header(NamedTuple):
    """`format` names the encoding: the pixel type, and how coarsely a JPEG is quantised."""

    format: str
    patient_id: str = ""
    view: str = ""
    device: str = ""
    burnt_in: bool = False


def check_extent(frames: int, height: int, width: int) -> None:
    """Refuse, from the header alone, what is not one picture of a sensible size."""
    if frames > 1:
        raise ValueError(f"it is a multi-frame image ({frames} frames); save one frame per file")
    if height * width > MAX_PIXELS:
        raise ValueError(f"{width} x {height} pixels is past the limit of {MAX_PIXELS:,}")


def stretch(values: np.ndarray) -> np.ndarray:
    """Map the darkest value to 0 and the brightest to 1."""
    low, high = float(values.min()), float(values.max())
    return (values.astype(np.float32) - low) / ((high - low) or 1)


def is_dicom(path: Path) -> bool:
    """Whether the file has DICOM's signature, whatever its name."""
    with path.open("rb") as file:
        return file.read(132)[128:] == b"DICM"


def _deep_grey(values: np.ndarray) -> np.ndarray:
    """Scale grey pixels of more than 8 bits, whose files do not say how many bits are in use."""
    if not np.isfinite(values).all():
        raise ValueError("it has NaN or infinite pixels")
    if values.dtype.kind == "f":
        return values if values.min() >= 0 and values.max() <= 1 else stretch(values)
    if values.min() < 0 or values.max() >= 2**16:
        return stretch(values)
    bits = next(bits for bits in (8, 10, 12, 14, 16) if values.max() < 2**bits)
    return values.astype(np.float32) / (2**bits - 1)


def _open_picture(path: Path) -> Image.Image:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # MAX_PIXELS is the stricter limit
        with Image.open(path, formats=_FORMATS) as file:
            # Cameras add previews to a JPEG as further frames; viewers show the first.
            frames = 1 if file.format == "MPO" else getattr(file, "n_frames", 1)
            check_extent(frames, file.height, file.width)
            return ImageOps.exif_transpose(file)


def _read_picture(path: Path) -> np.ndarray:
    picture = _open_picture(path)
    if picture.mode.startswith(("I", "F")):
        return _deep_grey(np.asarray(picture))
    if picture.has_transparency_data:
        rgba = np.asarray(picture.convert("RGBA"), np.float32) / 255
        return rgba[..., :3] * rgba[..., 3:]
    return np.asarray(picture.convert("L" if picture.mode in ("1", "L") else "RGB"), np.float32) / 255


def _read_as_dicom(path: Path) -> bool:
    return is_dicom(path) or path.suffix.lower() in (".dcm", ".dicom")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except Image.UnidentifiedImageError:
        raise InputError(f"{path}: not a PNG, JPEG, TIFF, BMP or DICOM image") from None
    except Exception as error:  # each decoder has its own exceptions for a damaged file
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_pixels(path: Path) -> np.ndarray:
    """(H, W) or (H, W, 3), whichever the file holds."""
    with _naming(path):
        if _read_as_dicom(path):
            from heatcheck.data.dicom import read_dicom

            return read_dicom(path)
        return _read_picture(path)


def shown(pixels: np.ndarray, color: bool) -> np.ndarray:
    """A file's pixels in grey or in colour, as `read_image` gives them."""
    if color and pixels.ndim == 2:
        pixels = np.repeat(pixels[..., None], 3, axis=2)
    elif not color and pixels.ndim == 3:
        pixels = pixels @ _LUMA
    return np.clip(pixels, 0, 1).astype(np.float32, copy=False)


def read_image(path: str | Path, color: bool = False) -> np.ndarray:
    """Read PNG, JPEG, TIFF, BMP or DICOM as float32 in [0, 1]: (H, W), or (H, W, 3) with `color`.

    The format comes from the content, not the name. EXIF rotation, palettes, DICOM's rescale, window and
    MONOCHROME1 are applied, and transparency shows black. Raises `InputError` naming the file and the cause.
    """
    return shown(read_pixels(Path(path)), color)


def read_header(path: Path) -> Header:
    """What a file says about itself, apart from its pixels."""
    with _naming(path):
        if _read_as_dicom(path):
            from heatcheck.data.dicom import dicom_header

            return dicom_header(path)
        with Image.open(path, formats=_FORMATS) as file:
            tables = getattr(file, "quantization", None)
            step = f", mean step {np.mean(next(iter(tables.values()))):.0f}" if tables else ""
            return Header(f"{file.format} {file.mode}{step}")


def _one_mask(path: str) -> np.ndarray:
    values = np.atleast_3d(read_pixels(Path(path))).max(axis=2).clip(0, 1)
    # Few levels are labels, and all but 0 count. Many are JPEG's ringing or a smoothed edge.
    is_labels = np.count_nonzero(np.bincount(np.rint(values * 255).astype(np.uint8).ravel())) <= 8
    return values > (0 if is_labels else values.max() / 2)


def read_mask(path: str | Path) -> np.ndarray:
    """Read a mask as (H, W) booleans, whether it is stored as 0 and 1, 0 and 255, or several labels.

    A manifest's cell may name several files of one size, a line each; the mask is their union.
    """
    names = str(path).split("\n")
    masks = [_one_mask(name) for name in names]
    if len({mask.shape for mask in masks}) > 1:
        raise InputError(f"{' and '.join(names)} are masks of one image, but differ in size")
    return np.any(masks, axis=0)
