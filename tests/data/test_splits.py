import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from heatcheck.data.grouping import blocks, join
from heatcheck.data.manifest import complete
from heatcheck.data.splits import interleaved, partition, split
from heatcheck.errors import InputError

SEEDS = st.integers(0, 2**16)


@given(SEEDS, st.sampled_from([(0.7, 0.15, 0.15), (1,) * 5, (1,) * 10]))
def test_parts_keep_groups_whole_and_classes_in_proportion(seed, shares):
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(400), rng.integers(1, 5, 400))
    labels = rng.choice(3, 400, p=[0.6, 0.3, 0.1])[groups]
    parts = partition(labels, groups, shares, seed)
    assert (pd.Series(parts).groupby(groups).nunique() == 1).all()
    wanted = np.outer(np.bincount(labels), shares) / sum(shares)
    assert np.abs(pd.crosstab(labels, parts).to_numpy() - wanted).max() <= 4


def test_the_seed_decides_the_split():
    labels, groups = np.arange(100) % 2, np.arange(100)
    first, again, other = (partition(labels, groups, (0.7, 0.3), seed) for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).any()


def test_groups_join_through_patients_blocks_and_copies():
    images = pd.Series(["a/S (9).png", "a/S (10).png", "a/S (19).png", "b/S (11).png", "b/x.png", "b/y.png"])
    patients = pd.Series(["p", "", "", "", "p", ""])
    assert list(join([patients, blocks(images, 10)], np.array([[4, 5]]))) == [0, 1, 1, 2, 0, 0]


def manifest(names):
    return complete(
        {"image": f"{i:03}.png", "label": "ab"[i % 2], "split": name} for i, name in enumerate(names)
    )


def test_a_given_test_set_is_kept_and_validation_comes_from_training():
    names = split(manifest(["train"] * 40 + ["test"] * 10), np.arange(50), 0.2, 0.15, 0)
    assert list(names[40:]) == ["test"] * 10
    assert pd.Series(names[:40]).value_counts().to_dict() == {"train": 32, "validation": 8}


def test_a_leak_in_a_given_split_costs_the_training_image_and_not_the_test_image():
    names = split(manifest(["train"] * 40 + ["test"] * 10), np.arange(50) % 49, 0.2, 0.15, 0)
    assert (list(np.flatnonzero(names == "unused")), list(names[40:])) == ([0], ["test"] * 10)


def test_splits_that_leak_widely_or_lack_a_class_are_refused():
    with pytest.raises(InputError, match=r"(?s)000.png \(train\).*040.png \(test\)"):
        split(manifest(["train"] * 40 + ["test"] * 10), np.arange(50) % 40, 0.2, 0.15, 0)
    with pytest.raises(InputError, match="25 images form 2 independent groups"):
        split(manifest([""] * 50), np.arange(50) % 4, 0.2, 0.15, 0)


def test_any_start_of_the_interleaved_order_covers_the_classes():
    labels = pd.Series(list("aaaaaaaabbbcc"), index=range(100, 113))
    order = interleaved(labels, 0)
    assert sorted(order) == list(range(13))
    assert "".join(labels.iloc[order][:6]) == "abcabc"
