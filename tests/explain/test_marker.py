"""A network that has learnt a planted marker: every method must point at it."""

import keras
import numpy as np
import pytest
from explain.builders import MODEL_METHODS, chain, outputs
from keras import layers
from scipy.ndimage import binary_dilation

from heatcheck import explain, score
from heatcheck.data.phantom import chest

SIZE = 48


def _pairs(seeds):
    """Each phantom without and with the marker, so that nothing else tells the classes apart."""
    phantoms = [
        chest("COVID", size=SIZE, seed=seed, marker=marked) for seed in seeds for marked in (False, True)
    ]
    return np.stack([p.image for p in phantoms])[..., None], np.stack([p.marker_mask for p in phantoms])


@pytest.fixture(scope="module")
def case():
    keras.utils.set_random_seed(0)
    stack = [layers.Conv2D(8, 3, padding="same", activation="relu"), layers.MaxPooling2D()]
    stack += [layers.Conv2D(8, 3, padding="same", activation="relu"), layers.GlobalMaxPooling2D()]
    model = chain([*stack, layers.Dense(1, "sigmoid")], (SIZE, SIZE, 1))
    model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy")
    model.fit(_pairs(range(32))[0], np.tile([0, 1], 32), batch_size=16, epochs=30, verbose=0)
    images, masks = _pairs(range(100, 104))
    np.testing.assert_array_equal(outputs(model, images)[:, 0] > 0.5, np.tile([0, 1], 4))
    return model, images[1::2], np.stack([binary_dilation(mask, iterations=4) for mask in masks[1::2]])


@pytest.mark.parametrize("method", MODEL_METHODS)
def test_methods_point_at_the_marker(case, method):
    model, images, masks = case
    maps = explain(model, images, method)
    assert masks.mean() < 0.12
    assert score(model, images, maps, ["hit_rate"], masks).hit_rate.mean() >= 0.75


def test_metrics_tell_a_faithful_map_from_the_controls(case):
    model, images, masks = case
    metrics = ["deletion", "road", "insertion", "share_inside"]
    faithful, blind = (
        score(model, images, explain(model, images, m), metrics, masks).mean()
        for m in ("occlusion", "center")
    )
    assert faithful.deletion < blind.deletion - 0.3 and faithful.road < blind.road - 0.3
    assert faithful.insertion > blind.insertion + 0.3 and faithful.share_inside > blind.share_inside + 0.3
