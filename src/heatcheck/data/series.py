"""Whether files that are numbered one after another show the same patient, as the slices of a scan do."""

import numpy as np
import pandas as pd

from heatcheck.data.grouping import blocks, numbered
from heatcheck.data.thumbnails import Thumbnails, shrunk

_SIZES = (100, 50, 20, 10, 5, 3, 2)
_FEWEST_BLOCKS = 12
_MOST_PAIRS = 5000


def anonymous(manifest: pd.DataFrame) -> pd.DataFrame:
    return manifest[(manifest.patient_id == "") & (manifest.group == "")]


def _run_in_series(rows: pd.DataFrame, thumbnails: Thumbnails) -> bool:
    """Whether neighbours are among the closest tenth of pairs twice as often as others of their class are."""
    order, rng = numbered(rows.image), np.random.default_rng(0)
    kinds = [order.prefix, rows.label[order.index]]
    following = order.index.to_series().groupby(kinds).shift(-1).dropna().astype(int)
    if len(following) < 30:
        return False
    following = following.iloc[:: -(-len(following) // _MOST_PAIRS)]
    stranger = order.index.to_series().groupby(kinds).transform(rng.permutation)[following.index]
    own = shrunk(thumbnails[following.index], 16)
    near, far = (
        np.abs(own - shrunk(thumbnails[other], 16)).mean(axis=(1, 2)) for other in (following, stranger)
    )
    far = far[stranger != stranger.index]
    return len(far) > 0 and np.mean(near < np.quantile(far, 0.1)) > 0.2 + 0.6 / np.sqrt(len(near))


def suggested_block(manifest: pd.DataFrame, thumbnails: Thumbnails) -> int | None:
    """For images in series without patient ids, the longest block that leaves each class enough to split."""
    if not _run_in_series(anonymous(manifest), thumbnails):
        return None
    for size in _SIZES:
        named = blocks(manifest.image, size)
        if named.where(named != "", manifest.image).groupby(manifest.label).nunique().min() >= _FEWEST_BLOCKS:
            return size
    return None
