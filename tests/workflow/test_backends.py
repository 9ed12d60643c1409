"""One saved model, explained here, and under JAX in a process that cannot import TensorFlow."""

import os
import subprocess
import sys

import keras
import numpy as np
import pytest
from explain.builders import MODEL_METHODS, QUICK
from isolation import NO_TENSORFLOW

import heatcheck
from heatcheck.models.architectures import attach, build_head, build_trunk
from heatcheck.study.models import Network

SCRIPT = f"""
{NO_TENSORFLOW}
import keras, numpy as np, heatcheck, heatcheck.steps.explain, heatcheck.steps.train
model, images = keras.saving.load_model("model.keras"), np.load("images.npy")
maps = {{m: heatcheck.explain(model, images, m, **{QUICK}.get(m, {{}})) for m in {MODEL_METHODS}}}
np.savez("maps.npz", **maps)
"""


@pytest.mark.skipif(keras.backend.backend() == "jax", reason="the whole suite is running under JAX")
def test_both_backends_give_the_same_maps(tmp_path):
    keras.utils.set_random_seed(0)
    network = Network(input={"size": 16}, trunk={"architecture": "small_resnet", "filters": [6]})
    model = attach(build_trunk(network), [*build_head(network.head, 3, 0), keras.layers.Softmax()])
    model.save(tmp_path / "model.keras")
    np.save(tmp_path / "images.npy", images := np.random.default_rng(0).random((2, 16, 16, 3), np.float32))
    subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=tmp_path, env=os.environ | {"KERAS_BACKEND": "jax"}, check=True
    )
    for method, theirs in np.load(tmp_path / "maps.npz").items():
        ours = heatcheck.explain(model, images, method, **QUICK.get(method, {}))
        assert np.ptp(ours) > 0, method
        np.testing.assert_allclose(theirs, ours, atol=1e-3 * np.ptp(ours), err_msg=method)
