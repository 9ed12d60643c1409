"""The cache of preprocessed images: one .npy file of 16-bit pixels, never held in memory whole."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib import format as npy

from heatcheck.files import whole

_WHITE = 2**16 - 1


def write_store(path: Path, images: Iterable[np.ndarray], count: int) -> None:
    """Store `count` images of one shape, with values in [0, 1]."""
    with whole(path) as scratch, scratch.open("wb") as file:
        for index, image in enumerate(images):
            if index == 0:
                header = {"descr": "<u2", "fortran_order": False, "shape": (count, *image.shape)}
                npy.write_array_header_1_0(file, header)
            file.write(np.rint(image * _WHITE).astype("<u2").tobytes())


@dataclass(frozen=True)
class Store:
    """`store[rows]` is float32 (N, H, W, 1 or 3) in [0, 1], where rows number the manifest."""

    path: Path

    def __len__(self) -> int:
        return len(np.load(self.path, mmap_mode="r"))

    def digest(self) -> str:
        with self.path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def __getitem__(self, rows: np.ndarray | slice | int) -> np.ndarray:
        # Mapped anew each time, so that pages read once do not stay in the process.
        return np.divide(np.load(self.path, mmap_mode="r")[rows], _WHITE, dtype=np.float32)
