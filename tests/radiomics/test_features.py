"""The matrices and features against the IBSI's reference values, pyradiomics, scikit-image and paper."""

import importlib
import itertools
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import ndimage
from skimage.feature import graycomatrix

import heatcheck
from heatcheck.errors import InputError
from heatcheck.radiomics import NAMES, features, matrices, quantise

_LOW_HIGH = [
    f"{{{size}}}{level}GrayLevelEmphasis" for size in ("small", "large") for level in ("Low", "High")
]
# pyradiomics' names, in the order of NAMES.
PEER = {
    "glcm": "JointEnergy Contrast Correlation SumSquares Idm SumAverage ClusterTendency SumEntropy "
    "JointEntropy DifferenceVariance DifferenceEntropy Imc1 Imc2",
    "glrlm": "ShortRunEmphasis LongRunEmphasis GrayLevelNonUniformity GrayLevelNonUniformityNormalized "
    "RunLengthNonUniformity RunLengthNonUniformityNormalized RunPercentage GrayLevelVariance RunVariance "
    "RunEntropy LowGrayLevelRunEmphasis HighGrayLevelRunEmphasis "
    + " ".join(_LOW_HIGH).format(small="ShortRun", large="LongRun"),
    "glszm": "SmallAreaEmphasis LargeAreaEmphasis GrayLevelNonUniformity GrayLevelNonUniformityNormalized "
    "SizeZoneNonUniformity SizeZoneNonUniformityNormalized ZonePercentage GrayLevelVariance ZoneVariance "
    "ZoneEntropy LowGrayLevelZoneEmphasis HighGrayLevelZoneEmphasis "
    + " ".join(_LOW_HIGH).format(small="SmallArea", large="LargeArea"),
    "gldm": "SmallDependenceEmphasis LargeDependenceEmphasis GrayLevelNonUniformity DependenceNonUniformity "
    "DependenceNonUniformityNormalized GrayLevelVariance DependenceVariance DependenceEntropy "
    "LowGrayLevelEmphasis HighGrayLevelEmphasis "
    + " ".join(_LOW_HIGH).format(small="SmallDependence", large="LargeDependence"),
    "ngtdm": "Coarseness Contrast Busyness Complexity Strength",
}
small_images = arrays(np.int64, array_shapes(min_dims=2, max_dims=2, max_side=9), elements=st.integers(0, 3))


def assert_equals_pyradiomics(levels, mask, n_levels, radius=1, threshold=0):
    levels = levels - levels[mask].min() + 1  # pyradiomics moves the lowest level to 1.
    volumes = [sitk.GetImageFromArray(array[None].astype(np.int32)) for array in (levels, mask)]
    theirs = []
    for family, names in PEER.items():
        reach = [1] if family == "glcm" else list(range(1, radius + 1))
        kind = getattr(importlib.import_module(f"radiomics.{family}"), f"Radiomics{family.upper()}")
        peer = kind(*volumes, binWidth=1, force2D=True, distances=reach, gldm_a=threshold)
        for name in names.split():
            peer.enableFeatureByName(name)
        values = peer.execute()
        theirs += [float(values[name]) for name in names.split()]
    ours = features(levels, mask, n_levels, radius=radius, threshold=threshold)
    assert ours == pytest.approx(dict(zip(NAMES, theirs, strict=True)), rel=1e-8, abs=1e-10)


def test_the_93_reference_values_of_the_ibsi(real_data):
    slices = json.loads((real_data / "ibsi" / "ibsi_phantom.json").read_text())["slices"]
    reference = pd.read_csv(real_data / "ibsi" / "ibsi_2d_reference.csv").dropna(subset="paper_name")
    ours = {
        merge: pd.DataFrame(features(one["values"], one["mask"], 6, merge=merge) for one in slices).mean()
        for merge in (False, True)
    }
    stems = [row.ibsi_tag.removesuffix(f"_{row.aggregation}") for row in reference.itertuples()]
    assert len(stems) == 93 and set(stems) == set(NAMES)
    for stem, row in zip(stems, reference.itertuples(), strict=True):
        value = ours[row.aggregation == "2D_comb"][stem]
        assert value == pytest.approx(row.value, abs=row.rounding_tolerance), row.ibsi_tag


@pytest.mark.parametrize(("row", "n_levels", "lungs"), [(0, 256, False), (500, 256, True), (900, 16, False)])
def test_real_radiographs_equal_pyradiomics(real_data, row, n_levels, lungs):
    folder = real_data / "cxr_radiography"
    chosen = pd.read_csv(folder / "manifest.csv").dropna(subset="lung_mask").iloc[row]
    levels = quantise(heatcheck.read_image(folder / chosen.image)[:256, :256], n_levels).clip(1)
    mask = heatcheck.read_image(folder / chosen.lung_mask) > 0.5 if lungs else levels > 0
    assert_equals_pyradiomics(levels, mask, n_levels)


@pytest.mark.parametrize(
    ("shape", "n_levels", "blur", "options"),
    [
        ((23, 31), 5, 0, {}),
        ((40, 17), 256, 1, {}),
        ((30, 30), 12, 1, {"radius": 2, "threshold": 1}),
        ((24, 700), 2, 200, {}),  # Runs and zones of more than 256 pixels.
    ],
)
def test_images_with_holes_in_the_mask_equal_pyradiomics(shape, n_levels, blur, options):
    rng = np.random.default_rng(0)
    smooth = ndimage.gaussian_filter(rng.random(shape), blur)
    levels = quantise((smooth - smooth.min()) / np.ptp(smooth), n_levels).clip(1)
    mask = rng.random(shape) > 0.2
    mask[:2] = True
    mask &= ndimage.convolve(mask.astype(int), np.ones((3, 3)), mode="constant") > 1
    assert_equals_pyradiomics(levels, mask, n_levels, **options)


@given(small_images.filter(np.any))
def test_matrices_against_other_libraries(levels):
    found = matrices(levels, levels > 0, 3, distances=(1, 3))
    for matrix, (step, eighths) in zip(found["glcm"], itertools.product((1, 3), (0, 3, 2, 1)), strict=True):
        theirs = graycomatrix(levels, [step * 2 ** (eighths % 2 / 2)], [eighths * np.pi / 4], 4, True)
        np.testing.assert_array_equal(matrix, theirs[1:, 1:, 0, 0])
    lines = [np.outer([0, 1, 0], [1, 1, 1]), np.eye(3)[::-1], np.outer([1, 1, 1], [0, 1, 0]), np.eye(3)]
    sized = [*found["glrlm"], found["glszm"].toarray()]
    for matrix, touching in zip(sized, [*lines, np.ones((3, 3))], strict=True):
        for level, row in enumerate(matrix, 1):
            sizes = np.bincount(ndimage.label(levels == level, touching)[0].ravel())[1:]
            np.testing.assert_array_equal(row, np.bincount(sizes, minlength=len(row) + 1)[1:])


@given(small_images.filter(np.any), st.integers(1, 12), st.integers(1, 12))
def test_features_are_finite_and_ignore_turns_and_what_is_masked_out(levels, distance, radius):
    options = {"n_levels": 3, "distances": [distance], "radius": radius}
    found = features(levels, levels > 0, **options)
    assert np.isfinite(list(found.values())).all()
    framed = np.pad(np.rot90(levels), 2).astype(float)
    moved = features(np.where(framed > 0, framed, np.nan), framed > 0, **options)
    assert moved == pytest.approx(found, rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (7, 7)])
def test_a_flat_region_has_the_conventional_values(shape):
    found = features(np.full(shape, 200))
    expected = {
        "cm_corr": 1,
        "cm_info_corr1": 0,
        "cm_info_corr2": 0,
        "ngt_coarseness": 1e6,
        "ngt_contrast": 0,
    }
    expected |= {"ngt_busyness": 0, "ngt_strength": 0, "szm_lze": np.prod(shape) ** 2, "szm_hgze": 200**2}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_directions_without_a_pair_and_pixels_without_a_neighbour_are_left_out():
    levels = np.array([[1, 3, 1, 0, 2]])
    assert features(levels, levels > 0)["cm_contrast"] == pytest.approx(4)
    np.testing.assert_array_equal(matrices(levels, levels > 0, 3)["ngtdm"], [[2, 4], [0, 0], [1, 2]])


def test_quantising_keeps_black_apart_and_every_8_bit_value_distinct():
    grey = np.arange(256, dtype=np.float32) / 255
    np.testing.assert_array_equal(quantise(grey, 255), np.arange(256))
    np.testing.assert_array_equal(quantise([0, 0.001, 0.25, 0.26, 1], 4), [0, 1, 1, 2, 4])
    with pytest.raises(InputError, match="0 to 255"):
        quantise(grey * 255)


@pytest.mark.parametrize(
    ("levels", "options", "message"),
    [
        ([[0, 1]], {}, "mask=levels > 0"),
        ([[1, 9]], {"n_levels": 8}, "got 1 to 9"),
        ([[0.5, 1]], {}, "whole numbers"),
        ([[np.nan, 1]], {}, "whole numbers"),
        ([1, 2], {}, r"shape \(2,\)"),
        ([[1, 2]], {"mask": [[0, 0]]}, "empty"),
        ([[1, 2]], {"mask": [[1]]}, "mask must be"),
        ([[1, 2]], {"n_levels": 257}, "n_levels"),
        ([[1, 2]], {"distances": [0]}, "distances"),
        ([[1, 2]], {"distances": [1, 1]}, "repeated"),
        ([[1, 2]], {"radius": 1000}, "radius"),
    ],
)
def test_wrong_input_is_named(levels, options, message):
    with pytest.raises(InputError, match=message):
        features(levels, **options)


def test_a_bare_import_reaches_the_features_without_keras():
    script = (
        "import sys, heatcheck; print(len(heatcheck.radiomics.features([[1, 2]])), 'keras' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["64", "False"]
