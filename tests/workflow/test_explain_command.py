"""`heatcheck explain` on a stranger's model whose right answers are known: it looks for red."""

import subprocess
import sys

import keras
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heatcheck.data.preprocessing import Preprocessing
from heatcheck.errors import InputError
from heatcheck.explaining.inputs import collect
from heatcheck.explaining.presets import stated
from heatcheck.models import storage


def redness(units=2, activation="softmax"):
    """For BGR pixels from 0 to 255. The last output grows with the area that is red."""
    layers = [keras.layers.Conv2D(1, 1, activation="relu"), keras.layers.GlobalAveragePooling2D()]
    model = keras.Sequential([keras.Input((16, 16, 3)), *layers, keras.layers.Dense(units, activation)])
    last, bias = np.eye(units)[-1], np.full(1, -1e-4)  # the bias keeps rounding from making grey red
    model.set_weights([np.reshape([-1, 0, 1], (1, 1, 3, 1)) / 255, bias, 150 * last[None], -3 * last])
    return model


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root, rng = tmp_path_factory.mktemp("explain"), np.random.default_rng(0)
    redness().save(root / "model.keras")
    for index in range(24):
        label = ["blue", "<red>"][index % 2]
        pixels = np.repeat(rng.integers(90, 110, (48, 64, 1), np.uint8), 3, axis=2)
        row, column = rng.integers(0, 36), rng.integers(0, 48)
        pixels[row : row + 12, column : column + 16] = [(0, 0, 255), (255, 0, 0)][index % 2]
        (root / "images" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(root / "images" / label / f"={index // 2}.png")
    Image.new("L", (64, 48)).save(root / "images/blue/0_mask.png")
    (root / "images/.DS_Store").write_text("")
    return root


def explain(folder, *arguments, fails=False):
    command = [sys.executable, "-c", "from heatcheck.cli import main; main()", "explain", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert bool(done.returncode) == fails, done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def test_a_strangers_model_from_files_to_page(folder):
    printed = explain(
        folder,
        *(
            "model.keras",
            "images",
            "--out",
            "out",
            "--range",
            "0,255",
            "--order",
            "bgr",
            "--labels",
            "folders",
        ),
        *("--classes", "Blue,<Red>", "--target", "<red>", "--method", "gradcam,occlusion", "--patch", "2"),
    )
    assert "stretched to 16 x 16 (bilinear); BGR; from 0 (black) to 255 (white)" in printed
    assert "cuda" not in printed.lower()
    predictions = pd.read_csv(folder / "out/predictions.csv")
    assert (
        list(predictions.predicted.str.lower()) == list(predictions.label) == ["<red>"] * 12 + ["blue"] * 12
    )
    for row in predictions.itertuples():
        heatmap = np.load(folder / f"out/maps/gradcam/{row.files}.npy")
        red = np.asarray(Image.open(row.image).resize((16, 16), Image.BILINEAR), float) @ [1, 0, -1]
        np.testing.assert_allclose(heatmap / (heatmap.max() or 1), np.maximum(red, 0) / 255, atol=0.02)
    # The overlay keeps the original's size: away from the evidence its pixels are the original's.
    last = predictions.iloc[-1]
    overlay = np.asarray(Image.open(folder / f"out/overlays/gradcam/{last.files}.png"))
    np.testing.assert_array_equal(overlay[:48, :64], Image.open(last.image))
    ranking = pd.read_csv(folder / "out/ranking.csv", index_col="Map")
    assert ranking.loc["Grad-CAM", "Empty maps"] == 12
    assert (
        ranking.loc["Grad-CAM", "Deletion AUC ↓"]
        < ranking.filter(like="Control", axis=0)["Deletion AUC ↓"].min()
    )
    page = (folder / "out/report.html").read_text()
    assert ("&lt;Red&gt;" in page, "<Red>" in page, "not clearly above chance" in page) == (
        True,
        False,
        False,
    )


def test_our_own_model_needs_no_flags_and_a_finding_has_its_own_probability(folder):
    steps = Preprocessing(16, 16, 3, color=True, range=(0, 255), order="bgr")
    storage.save(redness(3, "sigmoid"), folder / "own.keras", ["a", "b", "red"], steps)
    assert "choose one with --target" in explain(folder, "own.keras", "images", "--out", "own", fails=True)
    explain(folder, "own.keras", "images/blue/=0.png", "--out", "own", "--target", "red")
    row = pd.read_csv(folder / "own/predictions.csv").iloc[0]
    assert [row.p_a, row.p_b, row.p_red] == pytest.approx([0.5, 0.5, 1 / (1 + np.exp(3))])


def test_preprocessing_is_never_guessed_and_stored_code_never_runs(folder):
    assert "--preset caffe" in explain(folder, "model.keras", "images", "--out", "no", fails=True)
    keras.Sequential([keras.Input((16, 16, 3)), keras.layers.Lambda(lambda x: x + 1)]).save(
        folder / "code.keras"
    )
    assert "safe mode" in explain(
        folder, "code.keras", "images", "--out", "no", "--preset", "unit", fails=True
    )


def test_a_users_files_are_not_overwritten(folder):
    (folder / "theirs/maps").mkdir(parents=True)
    assert "not written by heatcheck" in explain(
        folder, "model.keras", "images", "--out", "theirs", fails=True
    )
    assert [path.name for path in (folder / "theirs").iterdir()] == ["maps"]


@pytest.mark.parametrize(
    ("preset", "application"),
    [("caffe", "resnet50"), ("torch", "densenet"), ("symmetric", "mobilenet_v2"), ("raw", "efficientnet")],
)
def test_presets_equal_keras_applications(folder, preset, application):
    path = folder / "images/blue/=0.png"
    expected = getattr(keras.applications, application).preprocess_input(
        np.array(Image.open(path), np.float32)
    )
    ours = stated((None, None, 3), {"preset": preset, "size": (48, 64)})(path)
    np.testing.assert_allclose(ours, expected, atol=1e-4)


def test_labels_from_a_table_must_cover_the_images(folder):
    (folder / "labels.csv").write_text("Image;Label\nimages\\blue\\=0.png;b\nimages/blue/=1.png;c\n")
    assert list(collect([folder / "images/blue/=1.png"], str(folder / "labels.csv"), []).label) == ["c"]
    with pytest.raises(InputError, match="no row for 22 of the images"):
        collect([folder / "images"], str(folder / "labels.csv"), [])
