"""PLI on a network whose answer is known: it sees red, and positive images have a red square."""

import subprocess
import sys
import tracemalloc
import zipfile

import keras
import numpy as np
import pytest
from explain.builders import assert_same, chain, outputs, seeded, small
from keras import layers, ops
from PIL import Image

import heatcheck
from heatcheck import backend, explain, pli, score
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.errors import InputError
from heatcheck.explainers import explain_classes
from heatcheck.models import storage
from heatcheck.models.classifier import Classifier, as_classifier
from heatcheck.study.methods import FITTED
from heatcheck.study.pli import Pli

SIDE = 16


def squares(count, seed):
    """Images, labels and masks. Negative images have a blue square, so intensity gives nothing away."""
    rng, labels = np.random.default_rng(seed), np.arange(count) % 2
    images, masks = rng.uniform(0.2, 0.4, (count, SIDE, SIDE, 3)), np.zeros((count, SIDE, SIDE), bool)
    for image, mask, label in zip(images, masks, labels, strict=True):
        row, column = rng.integers(SIDE - 4, size=2)
        mask[row : row + 5, column : column + 5] = True
        image[mask, 0 if label else 2] += 0.5
    return images.astype(np.float32), labels, masks


TRAIN, VALIDATION = squares(40, 0)[:2], squares(20, 1)[:2]
IMAGES, LABELS, MASKS = squares(6, 2)


class Lazy:
    """`count` images that repeat `images`, and a record of how many each request was for."""

    def __init__(self, images, count):
        self.images, self.count, self.requests = images, count, []

    def __len__(self):
        return self.count

    def __getitem__(self, index):
        self.requests.append(len(index))
        return self.images[index % len(self.images)]


@pytest.fixture(scope="module")
def model():
    stack = [layers.Conv2D(3, 1, activation="relu", name="colours"), layers.GlobalAveragePooling2D()]
    model = chain([*stack, layers.Dense(2, "softmax")], (SIDE, SIDE, 3))
    kernel = np.reshape([[1, -1, 0], [0, 0, 0], [-1, 1, 0]], (1, 1, 3, 3))  # Red, blue, and a dead channel.
    model.set_weights([kernel, np.full(3, -0.1), 100 * np.array([[0, 1], [1, 0], [0, 0]]), np.zeros(2)])
    return model


@pytest.fixture(scope="module")
def rules(model):
    return pli.fit(model, *TRAIN, *VALIDATION)


@pytest.mark.parametrize("method", FITTED)
@pytest.mark.parametrize("positive", [0, 1])
def test_each_class_is_found_where_it_is(model, method, positive):
    rules = pli.fit(model, *TRAIN, *VALIDATION, positive=positive)
    maps = explain(model, IMAGES, method, LABELS, rules=rules)
    assert score(model, IMAGES, maps, ["iou"], MASKS).iou.min() > 0.9
    for chance in pli.decide(model, rules, IMAGES).values():
        np.testing.assert_allclose(chance, np.where(positive == LABELS, 11 / 12, 1 / 12), atol=0.06)


def test_pixel_labels(model, rules):
    infection = pli.infection(model, rules, IMAGES)
    assert infection.min() >= 0.1 and infection.max() <= 1
    assert (rules.pixel_labels(infection)[1::2][MASKS[1::2]] == 2).all()
    well = rules.pixel_labels(pli.infection(model, rules, VALIDATION[0][::2]))
    assert np.mean(well == 0) >= 0.8 and np.mean(well == 2) <= 0.05


@pytest.mark.parametrize("method", FITTED)
def test_the_explainers_contract(model, rules, method):
    classifier = Classifier(model, rules=rules)
    both = explain_classes(classifier, IMAGES, method)
    assert both.shape == (6, 2, SIDE, SIDE) and both.dtype == np.float32
    assert_same(explain(classifier, IMAGES, method), both[np.arange(6), LABELS])
    assert_same(explain(classifier, IMAGES[[3]], method, 1), both[[3], 1])
    assert_same(explain(classifier, IMAGES, method, 0, batch_size=2, activation="softmax"), both[:, 0])
    assert as_classifier(classifier, "softmax").rules is classifier.randomised(0).rules is rules
    assert not np.allclose(explain(classifier.randomised(0), IMAGES, method, 1), both[:, 1])


def test_evidence_equals_plain_keras_without_a_backward_pass(monkeypatch):
    model = small(1, "sigmoid", (SIDE, SIDE, 3))
    monkeypatch.setattr(backend, "vjp", lambda *args: pytest.fail("took a gradient"))
    names = ["first", "last"]  # Batch normalisation is usually folded into the first.
    rules = pli.fit(model, *TRAIN, *VALIDATION, settings=Pli(layers=names, sets=5))
    maps = [outputs(keras.Model(model.input, model.get_layer(name).output), IMAGES) for name in names]
    parts = zip(maps, np.split(np.float32(rules.channel_weights), [5]), strict=True)
    evidence = sum(ops.convert_to_numpy(ops.image.resize(x @ w[:, None], (SIDE, SIDE))) for x, w in parts)
    assert_same(pli.infection(model, rules, IMAGES), rules.infer(evidence[..., 0], IMAGES))
    logits = rules.logistic(np.hstack([x.mean(axis=(1, 2)) for x in maps]))
    assert_same(pli.decide(model, rules, IMAGES)["logistic"], 1 / (1 + np.exp(-logits)))


def test_a_sweep_equals_separate_fits_and_reads_no_more_images():
    model = small(2, shape=(SIDE, SIDE, 3))
    settings = [Pli(), Pli(layers=["last", "relu"], rules=7), Pli(sets=4, normalisation="image")]
    once, swept = Lazy(TRAIN[0], 40), Lazy(TRAIN[0], 40)
    pli.fit(model, once, TRAIN[1], *VALIDATION)
    together = pli.fit_each(model, swept, TRAIN[1], *VALIDATION, settings=settings)
    assert swept.requests == once.requests
    assert [len(rules.sentences()) for rules in together] == [361, 7, 16]
    for rules, one in zip(together, settings, strict=True):
        alone = pli.fit(model, *TRAIN, *VALIDATION, settings=one)
        assert_same(pli.infection(model, rules, IMAGES), pli.infection(model, alone, IMAGES), 1e-2)
        assert_same(rules.logistic.weights, alone.logistic.weights)


def test_more_images_cost_one_pass_each_and_hardly_any_memory(model, rules):
    peaks, reads = [], []
    for count in (512, 4096):
        images, labels = Lazy(TRAIN[0], count), np.arange(count) % 2
        tracemalloc.start()
        pli.fit(model, images, labels, images, labels, settings=Pli(sets=2))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        reads.append(sum(images.requests) - 2 * count)
    assert reads[0] == reads[1] < 200
    assert peaks[1] - peaks[0] < 0.1 * (4096 - 512) * IMAGES[0].nbytes


def test_default_layers_are_the_ends_of_stages():
    x = pixels = keras.Input((SIDE, SIDE, 3))
    for stage in range(2):
        narrow = layers.Conv2D(2, 1)(x)  # The last map of its size, but the shortcut skips it.
        main = layers.Conv2D(4, 3, 2)(layers.ZeroPadding2D()(narrow))
        x = layers.ReLU(name=f"stage{stage}")(layers.Add()([main, layers.Conv2D(4, 1, 2)(x)]))
    model = keras.Model(pixels, layers.Dense(2)(layers.Flatten()(layers.MaxPooling2D()(x))))
    assert Classifier(model).network(IMAGES).stages() == ["stage0", "stage1"]


def test_blank_images_give_neutral_rules(model):
    rules = pli.fit(model, 0 * IMAGES, LABELS, 0 * IMAGES, LABELS)
    assert not explain(model, IMAGES, "pli", rules=rules).any()
    np.testing.assert_allclose(list(pli.decide(model, rules, IMAGES).values()), 0.5)


def test_a_file_carries_its_rules(model, rules, tmp_path):
    plain, fitted = tmp_path / "plain.keras", tmp_path / "fitted.keras"
    storage.save(model, plain, ["blue", "red"], Preprocessing(SIDE, SIDE, 3, color=True))
    pli.save(rules.model_copy(update={"positive": 0}), plain, fitted)
    pli.save(rules, str(fitted), str(fitted))
    loaded = heatcheck.load(fitted)
    assert loaded.rules == rules and loaded.class_names == ["blue", "red"]
    assert heatcheck.load(plain).rules is None
    with zipfile.ZipFile(plain) as before, zipfile.ZipFile(fitted) as after:
        assert after.namelist() == [*before.namelist(), "heatcheck-pli.json"]
    with pytest.raises(InputError, match=r"lost\.keras: No such file"):
        pli.save(rules, tmp_path / "lost.keras", fitted)

    Image.fromarray(np.uint8(255 * IMAGES[1])).save(tmp_path / "red.png")
    command = [sys.executable, "-c", "from heatcheck.cli import main; main()", "explain", "fitted.keras"]
    subprocess.run([*command, "red.png", "--method", "pli", "--out", "out"], cwd=tmp_path, check=True)
    expected = explain(loaded, loaded.preprocessing(tmp_path / "red.png")[None], "pli")
    assert_same(np.load(next(tmp_path.glob("out/maps/pli/*.npy"))), expected[0])


def test_missing_or_foreign_rules_are_named(model, rules):
    with pytest.raises(InputError, match=r"heatcheck\.pli\.fit\(model"):
        explain(model, IMAGES, "pli")
    with pytest.raises(InputError, match=r"got 'rules\.json'"):
        explain(model, IMAGES, "pli", rules="rules.json")
    for name, channels, cause in [
        ("other", 3, "No layer"),
        ("colours", 4, "channels"),
        ("colours", 3, "kernel"),
    ]:
        stack = [layers.Conv2D(channels, 3, name=name), layers.GlobalAveragePooling2D(), layers.Dense(2)]
        with pytest.raises(InputError, match=f"another architecture.*{cause}"):
            pli.decide(seeded(chain(stack, (SIDE, SIDE, 3))), rules, IMAGES)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"train_labels": LABELS}, "for each of the 40 images"),
        ({"train_labels": ["blue", "red"] * 20}, r"\['blue', 'red'\]"),
        ({"validation_labels": np.ones(20)}, "both classes among the validation"),
        ({"validation_images": VALIDATION[0][:, :8]}, "takes images of shape"),
        ({"train_images": np.where(np.arange(40) == 7, np.nan, TRAIN[0].T).T}, "Image 7 has NaN"),
        ({"positive": 2}, "positive must be"),
        ({"settings": Pli(layers=["colors"])}, "No layer 'colors'.*colours"),
        ({"model": small(3, shape=(SIDE, SIDE, 3))}, "has 3 outputs"),
    ],
)
def test_a_wrong_argument_is_named(model, change, message):
    names = "model", "train_images", "train_labels", "validation_images", "validation_labels"
    with pytest.raises(InputError, match=message):
        pli.fit(**dict(zip(names, (model, *TRAIN, *VALIDATION), strict=True)) | change)
