"""Groups: the images that count as one unit in splits, intervals and tests."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from heatcheck.data.duplicates import near_pairs


def blocks(images: pd.Series, size: int) -> pd.Series:
    """Name each run of `size` consecutive file numbers in a folder, such as the slices of one scan."""
    stems = images.map(lambda image: str(PurePath(image).with_suffix("")))
    parts = stems.str.extract(r"^(.*?)(\d+)[^\d/\\]*$").dropna()
    return (parts[0] + (parts[1].map(int) // size).astype(str)).reindex(images.index, fill_value="")


def join(keys: Sequence[pd.Series], pairs: np.ndarray) -> np.ndarray:
    """Number the groups formed by images that share any non-empty key or are one of `pairs`."""
    count, links = len(keys[0]), [pairs]
    for key in keys:
        rows = np.flatnonzero(key != "")
        _, first, inverse = np.unique(key.to_numpy(str)[rows], return_index=True, return_inverse=True)
        links.append(np.column_stack([rows, rows[first][inverse]]))
    edges = np.concatenate(links).T
    return connected_components(coo_array((np.ones(edges.shape[1]), edges), (count, count)), directed=False)[
        1
    ]


def group_images(manifest: pd.DataFrame, fingerprints: np.ndarray, block: int | None) -> np.ndarray:
    """Each image's group: its patient, its given group and its block, joined with its copies."""
    keys = [manifest.patient_id.str.casefold(), manifest.group.str.casefold(), manifest.digest]
    if block:
        keys.append(blocks(manifest.image, block))
    distinct = np.flatnonzero(~manifest.digest.duplicated())
    return join(keys, distinct[near_pairs(fingerprints[distinct])])
