"""Groups: the images that count as one unit in splits, intervals and tests."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from heatcheck.data.duplicates import Copies, components, find_copies
from heatcheck.data.thumbnails import Thumbnails


def numbered(images: pd.Series) -> pd.DataFrame:
    """Of the files with a number, the last `number` and the `prefix` before it, in that order."""
    stems = images.map(lambda image: str(PurePath(image).with_suffix("")))
    parts = stems.str.extract(r"^(?P<prefix>.*?)(?P<number>\d+)[^\d/\\]*$").dropna()
    return parts.assign(number=parts.number.map(int)).sort_values(["prefix", "number"])


def blocks(images: pd.Series, size: int) -> pd.Series:
    """Name each run of `size` consecutive file numbers in a folder, such as the slices of one scan."""
    parts = numbered(images)
    return (parts.prefix + (parts.number // size).astype(str)).reindex(images.index, fill_value="")


def join(keys: Sequence[pd.Series], pairs: np.ndarray) -> np.ndarray:
    """Number the groups formed by images that share any non-empty key or are one of `pairs`."""
    count, links = len(keys[0]), [pairs]
    for key in keys:
        rows = np.flatnonzero(key != "")
        _, first, inverse = np.unique(key.to_numpy(str)[rows], return_index=True, return_inverse=True)
        links.append(np.column_stack([rows, rows[first][inverse]]))
    return components(np.concatenate(links), count)


def near_copies(manifest: pd.DataFrame, thumbnails: Thumbnails) -> Copies:
    """Copies whose pixels differ. Those that are the same share a `digest`, and the first stands for all."""
    distinct = np.flatnonzero(~manifest.digest.duplicated())
    found = find_copies(thumbnails.only(distinct))
    return Copies(distinct[found.pairs], found.windows)


def known_keys(manifest: pd.DataFrame) -> list[pd.Series]:
    return [manifest.patient_id.str.casefold(), manifest.group.str.casefold(), manifest.digest]


def group_images(manifest: pd.DataFrame, copies: Copies, block: int | None = None) -> np.ndarray:
    """Each image's group: its patient, its given group and its block, joined with its copies."""
    keys = known_keys(manifest)
    if block:
        keys.append(blocks(manifest.image, block))
    return join(keys, copies.pairs)
