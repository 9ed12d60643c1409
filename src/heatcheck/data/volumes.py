"""Turning a NIfTI volume into one picture in the cache."""

from pathlib import Path

import numpy as np
from filelock import FileLock
from PIL import Image

from heatcheck.data.images import MAX_PIXELS
from heatcheck.errors import InputError
from heatcheck.files import cache_folder, whole
from heatcheck.fingerprint import files_fingerprint


def _read(path: Path) -> np.ndarray:
    from nibabel import Nifti1Image  # Slow to import, and few runs have volumes.

    try:
        volume = Nifti1Image.from_filename(path)
        shape = volume.shape
        if len(shape) < 3 or np.prod(shape[3:]) > 1 or np.prod(shape) > MAX_PIXELS:
            raise ValueError(f"its shape {shape} is not that of one volume of up to {MAX_PIXELS:,} voxels")
        values = volume.get_fdata().reshape(shape[:3])
    except Exception as error:  # nibabel, gzip and the file system each have their own
        raise InputError(f"{path} cannot be read as a NIfTI volume: {error}") from error
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0).clip(0, out=values)


def brightest_slice(path: Path) -> Path:
    """An 8-bit PNG of the slice, along the third axis, that has most of the brightest 1% of the signal.

    Voxels above zero are signal. White is the slice's 99.9th percentile, so stray extremes do not darken it.
    """
    # The name comes first, so that a manifest's order depends on neither the place nor the age of its files.
    picture = cache_folder() / "slices" / f"{path.name}.{files_fingerprint([str(path)], 'brightest')}.png"
    picture.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(picture.parent / ".lock"):
        if not picture.exists():
            values = _read(path)
            if not values.any():
                raise InputError(f"{path} has no voxel above zero")
            bright = values >= np.percentile(values[values > 0], 99)
            chosen = values[:, :, np.argmax(bright.sum(axis=(0, 1)))].T
            grey = np.minimum(chosen / np.percentile(chosen[chosen > 0], 99.9), 1)
            with whole(picture) as scratch:
                Image.fromarray(np.rint(255 * grey).astype(np.uint8)).save(scratch)
    return picture
