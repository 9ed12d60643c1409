from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import found_lungs, region_masks, steps_for
from heatcheck.errors import InputError

IMAGE = np.random.default_rng(0).random((60, 80), np.float32)
CROP = Preprocessing(30, 60, 1, crop="lesion", margin=0.25)


def row(**annotations):
    blank = {"lung_mask": "", "lesion_mask": "", "polygon": "", "boxes": ""}
    return SimpleNamespace(image="x.png", height=60, width=80, **blank | annotations)


@pytest.fixture
def mask(tmp_path):
    """Rows 20 to 40 and columns 10 to 50 of the image, drawn at half its size."""
    pixels = np.zeros((30, 40), np.uint8)
    pixels[10:20, 5:25] = 255
    Image.fromarray(pixels).save(tmp_path / "mask.png")
    return str(tmp_path / "mask.png")


def test_a_mask_a_box_and_a_polygon_of_one_region_give_one_crop(mask):
    corners = "[[10, 20], [50, 20], [50, 40], [10, 40]]"
    for one in (row(lesion_mask=mask), row(boxes="[[10, 20, 40, 20]]"), row(polygon=corners)):
        np.testing.assert_array_equal(steps_for(one, CROP).fitted(IMAGE)[..., 0], IMAGE[15:45, 0:60])
        (inside,) = region_masks(one, CROP).values()
        assert (inside.sum(), inside[5:25, 10:50].all()) == (800, True)


def test_a_model_of_crops_or_lungs_refuses_an_image_without_its_mask(mask, tmp_path):
    Image.fromarray(np.full((60, 80), 255, np.uint8)).save(tmp_path / "white.png")
    lungs = Preprocessing(30, 40, 1, lungs_only=True)
    for steps in (CROP, lungs):
        with pytest.raises(InputError, match=r"this one has no \w+ mask"):
            steps(tmp_path / "white.png")
    assert lungs(tmp_path / "white.png", mask).sum() == pytest.approx(200)
    with pytest.raises(InputError, match="no lesion annotation"):
        steps_for(row(), CROP)


@pytest.mark.parametrize("grow", [-0.05, 0, 0.1])
def test_a_round_mask_grows_by_its_share_of_the_side(grow):
    disc = np.hypot(*(np.indices((100, 100)) - 49.5)) < 30
    radius = np.sqrt(found_lungs(np.float32(disc)[..., None], 100, grow).sum() / np.pi)
    assert radius == pytest.approx(30 + 100 * grow, abs=0.6)
