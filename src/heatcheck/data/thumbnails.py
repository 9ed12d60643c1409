"""Small grey copies of a set's images. They stay in a file until they are indexed."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

SIDE = 64
_BYTES = 2 * SIDE**2


def thumbnail(image: np.ndarray) -> np.ndarray:
    """(SIDE, SIDE) of a grey image, in half precision."""
    return np.asarray(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float16)


def shrunk(thumbnails: np.ndarray, side: int) -> np.ndarray:
    """(N, side, side) float32 means of thumbnails, or of anything on their grid. `side` divides `SIDE`."""
    cells = thumbnails.astype(np.float32).reshape(len(thumbnails), side, SIDE // side, side, SIDE // side)
    return cells.mean(axis=(2, 4))


@dataclass(frozen=True)
class Thumbnails:
    """`thumbnails[rows]` is (N, SIDE, SIDE). `places` are the rows' places in the file."""

    file: IO[bytes]
    places: np.ndarray

    @classmethod
    def of(cls, thumbnails: Iterable[np.ndarray], path: Path | None = None) -> "Thumbnails":
        """Without a `path` the file has no name, so nothing of the images outlives the process."""
        file = path.open("w+b") if path else tempfile.TemporaryFile()  # noqa: SIM115
        file.writelines(one.astype("<f2").tobytes() for one in thumbnails)
        file.flush()
        return cls(file, np.arange(file.tell() // _BYTES))

    @classmethod
    def stored(cls, path: Path) -> "Thumbnails":
        return cls(path.open("rb"), np.arange(path.stat().st_size // _BYTES))

    def only(self, rows: ArrayLike) -> "Thumbnails":
        return Thumbnails(self.file, self.places[np.asarray(rows)])

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: ArrayLike) -> np.ndarray:
        parts = (os.pread(self.file.fileno(), _BYTES, _BYTES * one) for one in self.only(rows).places)
        return np.frombuffer(b"".join(parts), "<f2").reshape(-1, SIDE, SIDE)

    def __iter__(self) -> Iterator[np.ndarray]:
        return (self[[row]][0] for row in range(len(self)))
