"""Group a data set's images and split the groups."""

from pathlib import Path

import numpy as np

from heatcheck.data import splits
from heatcheck.data.grouping import group_images
from heatcheck.files import read_csv, write_csv
from heatcheck.study.data import Split


def run(
    *, manifest: Path, fingerprints: Path, shares: Split, block: int | None, seed: int, split: Path
) -> None:
    rows = read_csv(manifest)
    groups = group_images(rows, np.load(fingerprints), block)
    names = splits.split(rows, groups, shares.validation, shares.test, seed)
    write_csv(split, rows[["id", "label"]].assign(group=groups, split=names))
