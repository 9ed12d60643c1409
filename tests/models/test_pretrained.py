"""These tests download ImageNet weights on their first run."""

import subprocess
import sys

import keras
import numpy as np
import pytest
from skimage import data

from heatcheck.data.preprocessing import Preprocessing, resize
from heatcheck.errors import InputError
from heatcheck.models import pretrained, storage
from heatcheck.models.architectures import attach, build_head, build_trunk
from heatcheck.study.models import Network

IMAGENET_CATS = range(281, 286)


def network(architecture, tune="none"):
    return Network(input={"size": 224, "color": True}, trunk={"architecture": architecture, "tune": tune})


@pytest.mark.parametrize("architecture", ["resnet50", "efficientnet_b3"])
def test_a_trunk_with_timms_own_head_names_a_cat(architecture):
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    settings = network(architecture)
    weights = load_file(hf_hub_download(f"timm/{settings.trunk.weights}", "model.safetensors"))
    head = "fc" if "fc.weight" in weights else "classifier"
    features = build_trunk(settings).predict_on_batch(
        resize(data.chelsea() / np.float32(255), 224, 224)[None]
    )
    assert (features @ weights[f"{head}.weight"].T + weights[f"{head}.bias"]).argmax() in IMAGENET_CATS


def test_plain_keras_loads_a_partly_tuned_model_without_keras_hub(tmp_path):
    trunk = build_trunk(network("resnet18", tune="stack3_block1_2_conv"))
    assert [weight.path for weight in trunk.trainable_weights] == ["stack3_block1_2_conv/kernel"]
    storage.save(trunk, tmp_path / "m.keras", ["a", "b"], Preprocessing(224, 224, 3))
    script = """
import sys
sys.modules["keras_hub"] = sys.modules["heatcheck"] = None
import keras, numpy
print(keras.saving.load_model(sys.argv[1]).predict_on_batch(numpy.full((1, 224, 224, 3), 0.5)).sum())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path / "m.keras"], text=True)
    assert float(printed) == pytest.approx(
        trunk.predict_on_batch(keras.ops.full((1, 224, 224, 3), 0.5)).sum(), rel=1e-3
    )


def test_the_run_that_converts_the_weights_starts_its_head_like_any_later_run(tmp_path, monkeypatch):
    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path))
    settings, heads = network("resnet18"), []
    for _ in range(2):
        keras.utils.set_random_seed(0)
        heads.append(attach(build_trunk(settings), build_head(settings.head, 2, 0)).get_weights()[-2])
    np.testing.assert_array_equal(*heads)


def test_missing_weights_are_an_error_and_never_a_random_start(tmp_path, monkeypatch):
    import keras_hub

    def offline(name):
        raise ConnectionError(name)

    monkeypatch.setenv("HEATCHECK_CACHE", str(tmp_path))
    monkeypatch.setattr(keras_hub.models.Backbone, "from_preset", offline)
    with pytest.raises(InputError, match=f"timm/resnet18.a1_in1k.* to {tmp_path}"):
        pretrained.trunk("resnet18.a1_in1k", 64)
