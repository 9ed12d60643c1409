import numpy as np
import pydicom
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pydicom.pixels import apply_modality_lut, apply_voi_lut

from heatcheck import read_image
from heatcheck.data import images
from heatcheck.data.images import read_mask
from heatcheck.errors import InputError

RAMP = np.arange(256, dtype=np.uint8).reshape(8, 32)


def dicom(path, pixels, photometric="MONOCHROME2", bits=None, **tags):
    dataset = pydicom.Dataset()
    dataset.SOPClassUID = pydicom.uid.SecondaryCaptureImageStorage
    dataset.set_pixel_data(pixels, photometric, bits or 8 * pixels.itemsize)
    dataset.update(tags)
    dataset.save_as(path, enforce_file_format=True)
    return path


@pytest.mark.parametrize("mode", ["L", "LA", "RGB", "RGBA", "P", "CMYK"])
@pytest.mark.parametrize("name", ["a.tif", "no_extension", "misnamed.jpg"])
def test_every_mode_shows_the_same_grey(tmp_path, mode, name):
    Image.fromarray(RAMP).convert(mode).save(tmp_path / name, "TIFF")
    image = read_image(tmp_path / name)
    assert image.dtype == np.float32
    np.testing.assert_allclose(image, RAMP / 255, atol=1e-6)
    np.testing.assert_allclose(read_image(tmp_path / name, color=True)[..., 2], RAMP / 255, atol=1e-6)


@pytest.mark.parametrize("white", [1023, 4095, 65535])
def test_deep_png_spans_the_bits_in_use(tmp_path, white):
    Image.fromarray(np.rint(RAMP / 255 * white).astype(np.uint16)).save(tmp_path / "a.png")
    np.testing.assert_allclose(read_image(tmp_path / "a.png"), RAMP / 255, atol=1e-3)


def test_float_tiff_is_kept_if_in_range_and_stretched_otherwise(tmp_path):
    Image.fromarray(RAMP / np.float32(510)).save(tmp_path / "a.tif")
    Image.fromarray(RAMP * np.float32(9) - 1000).save(tmp_path / "b.tif")
    np.testing.assert_allclose(read_image(tmp_path / "a.tif"), RAMP / 510, atol=1e-6)
    np.testing.assert_allclose(read_image(tmp_path / "b.tif"), RAMP / 255, atol=1e-6)


def test_exif_rotation_and_transparency(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RAMP)).save(tmp_path / "turned.png", exif=exif)
    np.testing.assert_allclose(read_image(tmp_path / "turned.png"), RAMP / 255, atol=1e-6)
    Image.fromarray(np.dstack([np.full_like(RAMP, 255), RAMP]), "LA").save(tmp_path / "clear.png")
    np.testing.assert_allclose(read_image(tmp_path / "clear.png"), RAMP / 255, atol=1e-6)


def test_dicom_rescale_window_and_polarity_by_hand(tmp_path):
    stored = np.array([[0, 450, 500, 550, 1000]], np.uint16)  # -1000, -100, 0, 100 and 1000 units
    tags = {"RescaleSlope": 2, "RescaleIntercept": -1000, "WindowCenter": [0.5, 9], "WindowWidth": [401, 9]}
    shown = np.array([[0, 0.25, 0.5, 0.75, 1]])
    np.testing.assert_allclose(read_image(dicom(tmp_path / "IM1", stored, **tags)), shown, atol=1e-6)
    inverted = dicom(tmp_path / "IM2", stored, "MONOCHROME1", **tags)
    np.testing.assert_allclose(read_image(inverted), 1 - shown, atol=1e-6)


@given(st.integers(-500, 2500), st.integers(2, 3000), st.sampled_from(["LINEAR", "LINEAR_EXACT", "SIGMOID"]))
def test_windows_agree_with_pydicom(tmp_path_factory, centre, width, function):
    tags = {"WindowCenter": centre, "WindowWidth": width, "VOILUTFunction": function}
    path = dicom(tmp_path_factory.mktemp("window") / "a.dcm", RAMP.astype(np.uint16) * 16, bits=12, **tags)
    dataset = pydicom.dcmread(path)
    with np.errstate(over="ignore"):
        expected = apply_voi_lut(apply_modality_lut(dataset.pixel_array, dataset), dataset) / 4095
    np.testing.assert_allclose(read_image(path), expected, atol=1e-4)


def test_bad_files_name_the_file_and_the_cause(tmp_path, monkeypatch):
    grey = Image.fromarray(RAMP)
    grey.save(tmp_path / "stack.tif", save_all=True, append_images=[grey])
    dicom(tmp_path / "cine.dcm", np.stack([RAMP, RAMP]))
    Image.fromarray(np.full((4, 4), np.nan, np.float32)).save(tmp_path / "nan.tif")
    Image.effect_noise((64, 64), 50).save(tmp_path / "whole.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "whole.png").read_bytes()[:900])
    (tmp_path / "page.png").write_text("<html>")
    (tmp_path / "empty.dcm").touch()
    causes = {"stack.tif": "multi-frame", "cine.dcm": "2 frames", "nan.tif": "NaN", "cut.png": "truncated"}
    causes |= {"page.png": "not a PNG", "empty.dcm": "no pixel data", "gone.png": "No such file"}
    for name, cause in causes.items():
        with pytest.raises(InputError, match=f"{name}.*{cause}"):
            read_image(tmp_path / name)
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(InputError, match="past the limit"):
        read_image(tmp_path / "cut.png")


@pytest.mark.parametrize(("name", "level"), [("a.png", 1), ("a.png", 255), ("a.jpg", 255)])
def test_masks_of_any_level(tmp_path, name, level):
    mask = np.hypot(*np.mgrid[-20:20, -20:20]) < 11
    Image.fromarray(mask.astype(np.uint8) * level).save(tmp_path / name)
    np.testing.assert_array_equal(read_mask(tmp_path / name), mask)


def test_real_conversions_of_one_radiograph_agree(real_data):
    reference = read_image(real_data / "formats/cxr_8bit_reference.png")
    copies = sorted((real_data / "formats").glob("cxr_*"))
    assert len(copies) == 8
    for path in copies:
        assert np.abs(read_image(path) - reference).mean() < 0.005, path.name
    source = Image.fromarray(read_image(real_data / "formats/cr_chest_monochrome1_15bit_jpeg2000.dcm"))
    assert np.corrcoef(np.ravel(source.resize(reference.shape[::-1])), reference.ravel())[0, 1] > 0.99


def test_real_dicom_files_read(real_data):
    folder = real_data / "formats"
    for path in [*folder.glob("*.dcm"), folder / "CT000001"]:
        if "2frames" in path.name:
            with pytest.raises(InputError, match="multi-frame"):
                read_image(path)
        else:
            assert read_image(path).std() > 0.04, path.name
    for encoding in ("rle", "jpeg_ls"):
        np.testing.assert_array_equal(
            read_image(folder / f"mr_{encoding}.dcm"), read_image(folder / "mr_big_endian.dcm")
        )
