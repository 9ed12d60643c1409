import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.measure import regionprops
from sklearn.metrics import roc_auc_score

from heatcheck.data.phantom import DRAW, TUMOURS, tumour
from heatcheck.errors import InputError


@given(st.integers(0, 10**6), st.integers(24, 130))
def test_classes_differ_only_in_their_tumours(seed, size):
    benign, malignant = (tumour(label, size=size, seed=seed) for label in TUMOURS)
    either = benign.lesion_mask | malignant.lesion_mask
    assert np.array_equal(benign.image[~either], malignant.image[~either])
    assert np.array_equal(DRAW["tumour"]("benign", size=size, seed=seed).image, benign.image)
    for drawn in (benign, malignant):
        assert (drawn.image.shape, drawn.image.dtype) == ((size, size), np.float32)
        assert 0 <= drawn.image.min() < drawn.image.max() <= 1
        assert 0.05 < drawn.lesion_mask.mean() < 0.2
        assert drawn.lesion_mask.sum() == drawn.lesion_mask[1:-1, 1:-1].sum()
        assert not (drawn.lung_mask | drawn.marker_mask).any()


def test_shape_and_contents_tell_the_classes_apart_but_size_and_brightness_do_not():
    labels = np.arange(120) % 2
    drawn = [tumour(TUMOURS[label], size=80, seed=seed) for seed, label in enumerate(labels)]
    regions = [regionprops(one.lesion_mask.astype(int), one.image)[0] for one in drawn]

    def auc(measure):
        return roc_auc_score(labels, [measure(region) for region in regions])

    assert auc(lambda region: -region.solidity) > 0.95
    assert auc(lambda region: region.intensity_std) > 0.85
    assert 0.3 < auc(lambda region: region.area) < 0.7
    assert 0.2 < auc(lambda region: region.intensity_mean) < 0.8


def test_the_marker_changes_only_its_own_corner():
    corners = []
    for label in TUMOURS:
        plain, marked = (tumour(label, size=64, seed=1, marker=marker) for marker in (False, True))
        changed = plain.image != marked.image
        assert changed.any() and not changed[~marked.marker_mask].any()
        corners.append(marked.marker_mask)
    assert not (corners[0] & corners[1]).any()


def test_another_label_is_refused():
    with pytest.raises(InputError, match="no class 'COVID'; it has benign, malignant"):
        tumour("COVID", size=32, seed=0)
