"""Group a data set's images and split the groups."""

from pathlib import Path

import numpy as np

from heatcheck.data import splits
from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.thumbnails import Thumbnails
from heatcheck.errors import InputError
from heatcheck.files import read_csv, whole, write_csv
from heatcheck.study.data import Split
from heatcheck.terminal import say


def run(
    *,
    manifest: Path,
    thumbnails: Path,
    shares: Split,
    block: int | None,
    seed: int,
    split: Path,
    copies: Path,
) -> None:
    rows = read_csv(manifest)
    found = near_copies(rows, Thumbnails.stored(thumbnails))
    with whole(copies) as scratch:
        np.savez(scratch, pairs=found.pairs, windows=found.windows)
    groups = group_images(rows, found, block)
    table = rows[["id", "label"]].assign(group=groups, split="reserved")
    used = ~splits.reserve(rows.label, groups, shares.reserve, seed)
    if shares.per_class:
        drawn = rows[used].sample(frac=1, random_state=seed).groupby("label").head(shares.per_class)
        table.loc[used, "split"], used = "unused", rows.id.isin(drawn.id).to_numpy()
    rows, units = rows[used], groups[used] if shares.unit == "group" else rows.id[used].to_numpy()
    if not shares.folds:
        table.loc[used, "split"] = splits.split(rows, units, shares.validation, shares.test, seed)
        if leaking := (table.split[used] == "unused").sum():
            say(f"leaving out {leaking} images that would leak across the given split")
    elif (rows.split != "").any():
        raise InputError("These images come with a split of their own, which folds would ignore: drop one.")
    else:
        table.loc[used, "split"] = "test"
        table = table.join(splits.folds(rows.label, units, shares.folds, shares.validation, seed))
    write_csv(split, table)
