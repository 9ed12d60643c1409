"""Stratified splits and folds that never divide a group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from heatcheck.data.manifest import SPLITS
from heatcheck.errors import InputError

_MOST_LEAKING = 0.2


def partition(labels: np.ndarray, groups: np.ndarray, shares: Sequence[float], seed: int) -> np.ndarray:
    """The index into `shares` of each image's part. Equal shares give folds.

    Groups are dealt out in random order, large ones first, each to the part that would be least full in
    the group's classes.
    """
    label_codes, group_codes = pd.factorize(labels, sort=True)[0], pd.factorize(groups, sort=True)[0]
    counts = np.zeros((group_codes.max() + 1, label_codes.max() + 1))
    np.add.at(counts, (group_codes, label_codes), 1)
    wanted = np.outer(np.divide(shares, sum(shares)), counts.sum(axis=0))
    held, part = np.zeros_like(wanted), np.empty(len(counts), int)
    order = np.random.default_rng(seed).permutation(len(counts))
    for group in order[np.argsort(-counts.sum(axis=1)[order], kind="stable")]:
        # A part that lacks one of these classes goes first, so that few groups still reach every part.
        lacking = (held[:, counts[group] > 0] == 0).sum(axis=1)
        fullness = ((held + counts[group] / 2) / wanted) @ counts[group]
        part[group] = np.lexsort((fullness, -lacking))[0]
        held[part[group]] += counts[group]
    return part[group_codes]


def _check_classes(labels: pd.Series, groups: np.ndarray, names: np.ndarray, where: str = "") -> None:
    for label, rows in labels.groupby(labels).indices.items():
        if empty := [name for name in SPLITS if name not in names[rows]]:
            raise InputError(
                f"Class {label!r} has no {empty[0]} images{where}: its {len(rows)} images form "
                f"{len(set(groups[rows]))} independent groups (patients, blocks or copies)"
            )


def reserve(labels: pd.Series, groups: np.ndarray, counts: dict[str, int], seed: int) -> np.ndarray:
    """Which images to set aside: whole groups, smallest first, until each label has its count."""
    chosen = np.zeros(len(labels), bool)
    order = np.random.default_rng(seed).permutation(len(labels))
    order = order[
        np.argsort(pd.Series(groups).groupby(groups).transform("size").to_numpy()[order], kind="stable")
    ]
    for label, count in counts.items():
        own = (labels == label).to_numpy()
        if count >= own.sum():
            raise InputError(
                f"split.reserve: {count} of the {own.sum()} images of {label!r} would leave none"
            )
        for row in order[own[order]]:
            if (chosen & own).sum() >= count:
                break
            chosen |= groups == groups[row]
    return chosen


def folds(labels: pd.Series, groups: np.ndarray, count: int, validation: float, seed: int) -> pd.DataFrame:
    """Each image's `fold`, from 1, and in `fold_<n>` its split while that fold is the test set."""
    columns = {"fold": partition(labels.to_numpy(), groups, [1] * count, seed) + 1}
    for fold in range(1, count + 1):
        names, rest = np.full(len(labels), "test", object), columns["fold"] != fold
        if rest.any():
            inner = partition(
                labels.to_numpy()[rest], groups[rest], [1 - validation, validation], seed + fold
            )
            names[rest] = np.array(["train", "validation"], object)[inner]
        _check_classes(labels, groups, names, f" in fold {fold}")
        columns[f"fold_{fold}"] = names
    return pd.DataFrame(columns, labels.index)


def held_out(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows that a network predicts."""
    return rows[rows.split.isin(["validation", "test", "reserved"])]


def in_fold(rows: pd.DataFrame, fold: int) -> pd.DataFrame:
    """Id, label, group and split of a stored split's rows, as the network of `fold` has them."""
    names = rows[f"fold_{fold}"].fillna(rows.split) if f"fold_{fold}" in rows else rows.split
    return rows[["id", "label", "group"]].assign(split=names)


def _without_leaks(manifest: pd.DataFrame, groups: np.ndarray) -> np.ndarray:
    """The given split. A group that it divides stays on its latest side only, so the test set stays whole."""
    names = manifest.split.replace("", "train")
    side = names.map(SPLITS.index)
    leaking = side < side.groupby(groups).transform("max")
    if leaking.sum() > _MOST_LEAKING * (names != "test").sum():
        divided = np.isin(groups, groups[leaking])
        rows = manifest.assign(split=names, joined=groups)[divided].sort_values("joined", kind="stable")
        listed = "\n".join(f"  {row.image} ({row.split})" for row in rows.head(20).itertuples())
        raise InputError(
            f"The given split separates {len(rows)} images of one patient or copies, too many to leave out. "
            f"Remove the split, and heatcheck draws one that does not leak.\n{listed}"
        )
    return names.mask(leaking, "unused").to_numpy(object, copy=True)


def split(
    manifest: pd.DataFrame, groups: np.ndarray, validation: float, test: float, seed: int
) -> np.ndarray:
    """Each image's split. A split in the manifest is kept, and parts that it lacks are cut from training."""
    names = _without_leaks(manifest, groups)
    missing = {
        name: share for name, share in (("validation", validation), ("test", test)) if name not in names
    }
    free = names == "train"
    if missing and free.any():
        shares = [1 - sum(missing.values()), *missing.values()]
        parts = partition(manifest.label.to_numpy()[free], groups[free], shares, seed)
        names[free] = np.array(["train", *missing], object)[parts]
    _check_classes(manifest.label, groups, names)
    return names


def interleaved(labels: pd.Series, seed: int) -> np.ndarray:
    """A random order of positions that takes the classes in turn, so that any start of it has them all."""
    shuffled = labels.reset_index(drop=True).sample(frac=1, random_state=seed).sort_values(kind="stable")
    return shuffled.groupby(shuffled).cumcount().sort_values(kind="stable").index.to_numpy()
