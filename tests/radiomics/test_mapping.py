"""The encoders, and the two rules that carry a cell's attribution to pixels. No network is needed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from heatcheck.data.phantom.textures import texture
from heatcheck.radiomics.cells import DISTANCE, FAMILIES, PIXELS, Cells, count, families, key_of, parts_of
from heatcheck.radiomics.encoding import encoder_for
from heatcheck.radiomics.mapping import Attribution
from heatcheck.study.texture import Texture

small_images = arrays(np.int32, array_shapes(min_dims=2, max_dims=2, max_side=40), elements=st.integers(0, 4))
some_settings = st.builds(
    Texture,
    form=st.sampled_from(["matrices", "features"]),
    levels=st.just(4),
    distances=st.sampled_from([(1,), (3, 1)]),
    radius=st.integers(1, 4),
    threshold=st.integers(0, 2),
)
LEVELS = np.array([[1, 1, 2, 0], [2, 1, 1, 3]], np.int32)


@pytest.mark.parametrize(
    ("family", "cell", "whole", "conserving"),
    [
        ("glcm", (0, 2, 1), [[0, 1, 1, 0], [1, 1, 0, 0]], [[0, 3, 3, 0], [3, 3, 0, 0]]),
        ("glrlm", (4, 2, 1), [[1, 1, 0, 0], [0, 1, 1, 0]], [[3, 3, 0, 0], [0, 3, 3, 0]]),
        ("glszm", (8, 1, 2), [[0, 0, 1, 0], [1, 0, 0, 0]], [[0, 0, 6, 0], [6, 0, 0, 0]]),
        ("gldm", (9, 3, 1), [[0.5, 1, 0, 0], [0, 1, 0.5, 0]], [[2, 4, 0, 0], [0, 4, 2, 0]]),
        ("ngtdm", (10, PIXELS, 2), [[0, 0, 1, 0], [1, 0, 0, 0]], [[0, 0, 6, 0], [6, 0, 0, 0]]),
        ("ngtdm", (10, DISTANCE, 3), [[0, 0, 1, 0], [0, 0, 1, 1]], [[0, 0, 4, 0], [0, 0, 4, 4]]),
    ],
)
def test_one_cell_reaches_the_pixels_that_formed_it(family, cell, whole, conserving):
    cells = Cells.summed(np.array([key_of(*cell), key_of(8, 7, 3)]), np.array([12.0, 5.0]))
    found = Attribution(encoder_for(Texture(levels=3), LEVELS.shape), LEVELS, cells)
    np.testing.assert_allclose(found.pixels("whole"), whole)
    np.testing.assert_allclose(found.by_family()[FAMILIES.index(family)], conserving)
    assert (found.total, found.residual) == (17, 5)


def test_the_whole_rule_does_not_divide_by_counts_and_keeps_a_negative_map_negative():
    cells = Cells(np.array([key_of(8, 1, 2), key_of(8, 4, 1)]), np.array([-1.0, -2.0]))
    found = Attribution(encoder_for(Texture(levels=3), LEVELS.shape), LEVELS, cells)
    np.testing.assert_allclose(found.pixels("whole"), [[-1, -1, -0.5, 0], [-0.5, -1, -1, 0]])


@given(small_images, some_settings)
def test_each_of_the_five_matrices_conserves_its_attribution(levels, settings):
    encoder, exact = encoder_for(settings, levels.shape), count(levels, settings)
    keys, first = np.unique(encoder.input_keys(exact.keys), return_index=True)
    values, family = (
        np.random.default_rng(0).normal(size=len(keys)),
        families(settings)[parts_of(exact.keys)[0]],
    )
    maps = Attribution(encoder, levels, Cells(keys, values)).by_family()
    np.testing.assert_allclose(maps.sum(axis=(1, 2)), np.bincount(family[first], values, 5), atol=1e-9)
    assert not maps[:, levels == 0].any()


@given(small_images, some_settings)
def test_an_encoding_loses_no_count(levels, settings):
    (encoded,) = encoder_for(settings, levels.shape)(levels[None, ..., None] / 4)
    values = encoded[0] if settings.form == "features" else encoded
    assert values.sum(dtype=float) == pytest.approx(count(levels, settings).values.sum(), rel=1e-6)


def test_there_is_room_for_two_images_with_as_many_different_runs_as_can_be():
    settings, width = Texture(levels=2), 420
    rows = [
        np.repeat(np.tile([1, 2], 10), np.repeat(sizes, 2))[None] for sizes in np.r_[1:21].reshape(10, 2).T
    ]
    found = [
        count(np.pad(row, ((0, 0), (0, width // 2 + 10 - row.size))).astype(np.int32), settings)
        for row in rows
    ]
    both = np.union1d(found[0].keys, found[1].keys)
    _, slots = encoder_for(settings, (1, width // 2 + 10)).blank(both)
    assert (parts_of(both)[0] == 4).sum() == 40 and len(set(slots)) == len(both)


def test_small_sizes_have_a_column_each_and_the_largest_zone_the_last():
    encoder = encoder_for(Texture(form="matrices"), 128)
    sizes = np.arange(1, 128**2 + 1)
    columns = np.unravel_index(encoder.input_keys(key_of(8, sizes, 1)), encoder.shape)[1]
    np.testing.assert_array_equal(columns[:17], np.arange(17))
    assert columns[-1] == 31 and set(np.diff(columns)) == {0, 1}


def test_the_phantom_classes_differ_only_in_the_arrangement_of_the_patch():
    plain, patched = (texture(label, size=64, seed=3) for label in ("plain", "patch"))
    patch = patched.lesion_mask
    np.testing.assert_array_equal(plain.image[~patch], patched.image[~patch])
    np.testing.assert_array_equal(np.sort(plain.image[patch]), np.sort(patched.image[patch]))
    assert not plain.lesion_mask.any() and 0.07 < patch.mean() < 0.12 and plain.lung_mask[patch].all()
