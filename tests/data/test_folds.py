import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heatcheck.data import splits
from heatcheck.data.thumbnails import Thumbnails
from heatcheck.errors import InputError
from heatcheck.files import read_csv, write_csv
from heatcheck.steps import split
from heatcheck.study.data import Split


def stored(folder, settings, seed=0, patients=60):
    """Each patient has three images."""
    ids = np.arange(3 * patients)
    rows = pd.DataFrame({"id": ids, "label": np.array(["a", "b"])[ids // 3 % 2], "patient_id": ids // 3})
    write_csv(folder / "m.csv", rows.assign(image=ids, digest=ids, group="", split=""))
    Thumbnails.of(np.random.default_rng(0).random((len(ids), 64, 64)), folder / "small")
    files = {"manifest": folder / "m.csv", "thumbnails": folder / "small", "split": folder / "s.csv"}
    split.run(**files, copies=folder / "c.npz", shares=Split(**settings), block=None, seed=seed)
    return read_csv(folder / "s.csv")


@given(st.integers(2, 6), st.integers(0, 99))
def test_each_image_is_tested_once_and_no_fold_divides_a_group(count, seed):
    groups = np.random.default_rng(seed).integers(70, size=200)
    table = splits.folds(pd.Series(groups % 2), groups, count, 0.2, seed).drop(columns="fold")
    assert ((table == "test").sum(axis=1) == 1).all()
    assert (table.groupby(groups).nunique() == 1).all(axis=None)
    assert np.abs((table == "validation").mean() - 0.2 * (1 - 1 / count)).max() < 0.05


def test_reserved_and_unused_images_are_in_no_fold(tmp_path):
    rows = stored(tmp_path, {"folds": 3, "reserve": {"a": 5}, "per_class": 60})
    for fold in (1, 2, 3):
        seen = splits.in_fold(rows, fold)
        assert seen.query("split == 'reserved'").label.tolist() == ["a"] * 6  # two whole patients
        used = seen[seen.split.isin(["train", "validation", "test"])]
        assert used.label.value_counts().tolist() == [60, 60]
        assert not set(used.group) & set(seen.group[seen.split == "reserved"])


def test_splitting_by_image_divides_patients_and_keeps_them_as_the_unit_of_intervals(tmp_path):
    rows = stored(tmp_path, {"unit": "image"})
    assert rows.group.nunique() == 60
    assert (rows.groupby("group").split.nunique() > 1).mean() > 0.4


def test_too_few_groups_for_the_folds_is_an_error_that_names_the_class(tmp_path):
    with pytest.raises(InputError, match=r"Class 'a' has no \w+ images in fold"):
        stored(tmp_path, {"folds": 5}, patients=8)
