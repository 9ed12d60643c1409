import io
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import ndimage

from heatcheck.data import nearest
from heatcheck.data.duplicates import components, copied_in, find_copies
from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.inspection import inspect
from heatcheck.data.listing import list_images
from heatcheck.data.phantom import chest
from heatcheck.data.thumbnails import Thumbnails, thumbnail


@cache
def chests():
    images = [chest("Normal", size=128, seed=seed).image for seed in range(20)]
    return images, np.stack([thumbnail(image) for image in images])


def near_pairs(thumbnails):
    return np.sort(find_copies(Thumbnails.of(thumbnails)).pairs)


def clouds(count):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).standard_normal((count, 64, 64)), (0, 2, 2))
    return (0.5 + noise / 2).astype(np.float16)


@given(st.integers(0, 19), st.tuples(*[st.integers(0, 12)] * 4), st.booleans(), st.integers(90, 300))
def test_a_cropped_mirrored_resized_jpeg_is_found_with_its_window(one, cut, mirror, side):
    images, thumbnails = chests()
    left, top, right, bottom = cut
    part = images[one][top : 128 - bottom, left : 128 - right][:, :: -1 if mirror else 1]
    Image.fromarray((part * 230).astype(np.uint8)).resize((side, side)).save(buffer := io.BytesIO(), "JPEG")
    copy = thumbnail(np.asarray(Image.open(buffer), np.float32) / 255)
    found = find_copies(Thumbnails.of([*thumbnails, copy]))
    assert np.sort(found.pairs).tolist() == [[one, 20]]
    size = np.array([128 - top - bottom, (128 - left - right) * (-1 if mirror else 1)]) / 128
    np.testing.assert_allclose(
        found.windows[0, [1, 3]], size if found.pairs[0, 0] == one else 1 / size, atol=0.02
    )


@pytest.mark.parametrize("in_one_region", [10_000, 100])
def test_the_index_finds_every_planted_pair_among_many_cells_and_no_other(monkeypatch, in_one_region):
    monkeypatch.setattr(nearest, "_MOST_IN_ONE_REGION", in_one_region)
    monkeypatch.setattr(nearest, "_CELL", 16)
    thumbnails = clouds(1200)
    thumbnails[1100:] = thumbnails[:100, :, ::-1]
    assert sorted(near_pairs(thumbnails).tolist()) == [[one, 1100 + one] for one in range(100)]
    theirs, ours = Thumbnails.of(thumbnails[1150:]), Thumbnails.of(thumbnails[:60])
    assert copied_in(theirs, ours).tolist() == [True] * 10 + [False] * 40


def test_a_family_larger_than_the_partners_of_one_search_is_connected():
    thumbnails = clouds(30)
    thumbnails[:12] = thumbnails[0] + np.random.default_rng(0).normal(0, 0.002, (12, 64, 64))
    thumbnails[6:12] += thumbnails[20] / 12
    assert np.bincount(components(near_pairs(thumbnails), 30)).tolist() == [12] + [1] * 18


def test_blank_images_and_tiny_sets():
    assert near_pairs(np.zeros((5, 64, 64), np.float16)).tolist() == []
    assert near_pairs(clouds(1)).tolist() == near_pairs(clouds(1)[:0]).tolist() == []
    assert near_pairs(clouds(1)[[0, 0]]).tolist() == [[0, 1]]


def test_real_x_rays_are_not_chained(real_data):
    rows = list_images(real_data / "cxr_pneumonia_types").rows.query("label == 'COVID-19'")
    rows, thumbnails = inspect(rows.reset_index(drop=True), 1)
    # Three radiographs are in this set twice, cropped differently.
    assert np.bincount(np.bincount(group_images(rows, near_copies(rows, thumbnails)))).tolist() == [0, 276, 3]
