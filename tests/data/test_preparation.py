import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE
from PIL import Image
from skimage.metrics import structural_similarity

from heatcheck.data.balancing import balance
from heatcheck.data.fidelity import restored, ssim
from heatcheck.data.phantom import CLASSES, chest
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store, write_store

LABELS = np.repeat([0, 1, 2], [40, 12, 7])
ROWS = 2 * np.arange(len(LABELS))


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "images.npy"
    images = np.random.default_rng(0).random((2 * len(LABELS), 4, 4, 1), np.float32)
    write_store(path, images, len(images))
    np.testing.assert_allclose(Store(path)[ROWS], images[ROWS], atol=1e-5)
    return Store(path)


@pytest.mark.parametrize(
    ("strategy", "counts"),
    [("none", [40, 12, 7]), ("undersample", [7] * 3), ("oversample", [40] * 3), ("smote", [40] * 3)],
)
def test_balancing_evens_the_classes_from_training_rows_alone(store, strategy, counts):
    plan = balance(strategy, ROWS, LABELS, store, 0)
    assert list(np.bincount(LABELS[plan.first // 2])) == counts
    assert {*plan.first, *plan.second} <= set(ROWS)
    assert (LABELS[plan.first // 2] == LABELS[plan.second // 2]).all()


def test_smote_mixes_the_neighbours_that_imbalanced_learn_does(store):
    plan = balance("smote", ROWS, LABELS, store, 0)
    vectors, minority = store[ROWS].reshape(len(ROWS), -1), np.flatnonzero(LABELS == 1)
    peer = SMOTE(sampling_strategy={1: 40})
    peer.fit_resample(vectors, LABELS)
    neighbours = minority[peer.nn_k_.kneighbors(vectors[minority], return_distance=False)[:, 1:]]
    new = plan.take(np.flatnonzero((plan.weight > 0) & (LABELS[plan.first // 2] == 1)))
    assert len(new.first) == 28
    for first, second, weight, image in zip(*new, new.images(store), strict=True):
        assert second // 2 in neighbours[first // 2 - 40]
        np.testing.assert_allclose(image, (1 - weight) * store[first] + weight * store[second], atol=1e-6)


@given(
    st.integers(0, 10**6), st.sampled_from([one for one in CLASSES if one != "Normal"]), st.integers(32, 70)
)
def test_phantom_classes_differ_only_in_their_lesions(seed, label, size):
    healthy, ill = chest("Normal", size=size, seed=seed), chest(label, size=size, seed=seed)
    assert not healthy.lesion_mask.any()
    assert not (ill.lesion_mask & ~ill.lung_mask).any()
    np.testing.assert_array_equal(ill.image[~ill.lesion_mask], healthy.image[~ill.lesion_mask])
    assert (ill.image - healthy.image)[ill.lesion_mask].mean() > 0.03
    assert healthy.image[healthy.lung_mask].mean() < healthy.image[:, size // 2].mean() - 0.1


def test_the_marker_gives_the_class_away_and_changes_nothing_else():
    marked = [chest(label, size=64, seed=1, marker=True) for label in CLASSES]
    assert sum(one.marker_mask.astype(int) for one in marked).max() == 1
    for label, one in zip(CLASSES, marked, strict=True):
        np.testing.assert_array_equal(
            one.image[~one.marker_mask], chest(label, size=64, seed=1).image[~one.marker_mask]
        )
        assert one.image[one.marker_mask].max() == 1


def test_ssim_is_that_of_a_plain_round_trip():
    image = chest("COVID", size=120, seed=0).image
    back = Image.fromarray(image).resize((40, 40), Image.BILINEAR).resize((120, 120), Image.BILINEAR)
    expected = structural_similarity(image, np.asarray(back), data_range=1)
    assert ssim(image, Preprocessing(40, 40, 1).fitted(image), "bilinear") == pytest.approx(expected)
    assert ssim(image, Preprocessing(120, 120, 1).fitted(image), "bilinear") == pytest.approx(1)


def test_a_crop_keeps_the_centre():
    image = np.tile(np.arange(12, dtype=np.float32) / 11, (4, 1))
    np.testing.assert_allclose(Preprocessing(4, 4, 1, fit="crop").fitted(image)[..., 0], image[:, 4:8])


@given(st.integers(7, 40), st.integers(7, 40), st.booleans(), st.integers(0, 99))
def test_ssim_is_scikit_images_at_any_size_and_in_colour(height, width, color, seed):
    image = (
        np.random.default_rng(seed).random((height, width, 3) if color else (height, width), np.float32) ** 3
    )
    fitted = Preprocessing(12, 12, 3).fitted(image)
    back = restored(fitted, image, "bilinear")
    expected = structural_similarity(image, back, data_range=1, channel_axis=2 if color else None)
    assert ssim(image, fitted, "bilinear") == pytest.approx(expected, abs=1e-5)
