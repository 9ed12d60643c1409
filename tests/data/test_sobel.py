import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.transform import resize

from heatcheck.data.images import read_image, read_mask
from heatcheck.data.phantom import CLASSES, chest
from heatcheck.data.sobel import sobel_lungs
from heatcheck.errors import InputError


def dice(one, other):
    return 2 * (one & other).sum() / (one.sum() + other.sum())


@given(st.integers(0, 10**6), st.sampled_from(CLASSES), st.integers(48, 256))
def test_it_finds_the_phantoms_lungs_whatever_the_exposure(seed, label, size):
    drawn = chest(label, size=size, seed=seed)
    mask = sobel_lungs(drawn.image)
    assert mask.dtype == bool
    assert dice(mask, drawn.lung_mask) > (0.85 if label == "Normal" else 0.7)
    assert dice(mask, sobel_lungs(0.3 + 0.5 * drawn.image)) > 0.99


@pytest.mark.parametrize("grey", [0, 0.4, 1])
def test_a_blank_image_has_no_lungs(grey):
    assert not sobel_lungs(np.full((100, 100), grey, np.float32)).any()


@pytest.mark.parametrize("shape", [(64, 80), (64, 64, 1)])
def test_another_shape_is_refused(shape):
    with pytest.raises(InputError, match="one square grey image"):
        sobel_lungs(np.zeros(shape, np.float32))


def test_it_agrees_with_published_masks(real_data):
    folder = real_data / "cxr_radiography"
    rows = pd.read_csv(folder / "manifest.csv").dropna(subset="lung_mask").sample(frac=1, random_state=0)
    scores = [
        dice(
            sobel_lungs(resize(read_image(folder / row.image), (256, 256))), read_mask(folder / row.lung_mask)
        )
        for row in rows[150:190].itertuples()  # The first 150 chose the constants.
    ]
    assert np.mean(scores) > 0.8
