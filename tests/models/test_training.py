import json
import os
import subprocess
import sys
from dataclasses import replace

import keras
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from isolation import NO_TENSORFLOW

import heatcheck
from heatcheck.data.balancing import Plan, balance
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store, write_store
from heatcheck.errors import InputError
from heatcheck.models import procedures, schedule, storage, training
from heatcheck.models.architectures import attach, build_trunk
from heatcheck.models.augmentation import augment
from heatcheck.models.optimizers import build_optimizer
from heatcheck.study.models import Augmentation, Network, Training

LABELS = (np.arange(60) % 3 == 0).astype(int)
NETWORK = Network(
    input={"size": 12, "channels": 1},
    trunk={"architecture": "small_resnet", "filters": [4]},
    head={"batch_norm": True, "dense": [8], "dropout": 0.2},
)


@pytest.fixture
def job(tmp_path):
    """Class 1 is the brighter."""
    images = (
        0.6 * np.random.default_rng(0).random((60, 12, 12, 1), np.float32) + 0.3 * LABELS[:, None, None, None]
    )
    write_store(tmp_path / "images.npy", images, 60)
    settings = Training(
        epochs=5, batch_size=8, learning_rate=0.02, augmentation={"rotation": 20, "flip": True}
    )
    plan, validation = Plan.of(np.arange(45)), np.arange(45, 60)
    yield procedures.Job(
        NETWORK, settings, Store(tmp_path / "images.npy"), LABELS, plan, validation, 1, tmp_path / "a.npz"
    )
    keras.config.set_dtype_policy("float32")


def losses(trained):
    return [(epoch["loss"], epoch["val_loss"]) for epoch in trained.history]


def test_an_interrupted_training_ends_exactly_as_an_undisturbed_one(job, monkeypatch):
    undisturbed = procedures.on_pixels(replace(job, checkpoint=job.checkpoint.with_name("b.npz")), "float32")
    epochs, run_epoch = [], training._run_epoch

    def interrupted(*arguments):
        epochs.append(arguments[-1][1])
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return run_epoch(*arguments)

    monkeypatch.setattr(training, "_run_epoch", interrupted)
    with pytest.raises(KeyboardInterrupt):
        procedures.on_pixels(job, "float32")
    resumed = procedures.on_pixels(job, "float32")
    assert epochs == [0, 1, 2, 2, 3, 4]
    assert losses(resumed) == losses(undisturbed)
    np.testing.assert_array_equal(resumed.logits(job.validation), undisturbed.logits(job.validation))


def test_stopping_schedule_and_best_weights_follow_the_validation_loss(job, monkeypatch):
    script = iter([1.0, 0.5, 0.6, 0.7, 0.4, 0.5, 0.5, 0.5, 0.1])

    def epoch(model, train, validation, size, seed):
        model.get_layer("logits").bias.assign(np.full(2, seed[1]))
        return {"val_loss": next(script), "val_accuracy": 0}

    monkeypatch.setattr(training, "_run_epoch", epoch)
    settings = Training(epochs=20, learning_rate=1, patience=3, plateau={"patience": 2, "factor": 0.5})
    trained = procedures.on_pixels(replace(job, training=settings), "float32")
    assert [one["learning_rate"] for one in trained.history] == [1, 1, 1, 1, 0.5, 0.5, 0.5, 0.25]
    assert list(trained.model.get_layer("logits").bias.numpy()) == [4, 4]


def test_a_diverged_loss_is_an_error(job):
    with pytest.raises(InputError, match="diverged"):
        procedures.on_pixels(
            replace(job, training=Training(epochs=2, batch_size=8, learning_rate=1e38)), "float32"
        )


def test_a_head_on_stored_features_is_the_model_that_pixels_would_train(job):
    frozen = Network(input=NETWORK.input, trunk={"architecture": "cnn", "filters": [6], "tune": "none"})
    plan = balance("smote", np.arange(45), LABELS[:45], job.store, 0)
    job = replace(
        job, network=frozen, plan=plan, training=Training(epochs=60, batch_size=8, learning_rate=0.1)
    )
    keras.utils.set_random_seed(job.seed)
    features = build_trunk(frozen).predict_on_batch(job.store[np.arange(60)])
    quick = procedures.on_features(job, features, job.seed)
    plain = procedures.on_pixels(replace(job, checkpoint=job.checkpoint.with_name("b.npz")), "float32")
    whole = quick.model.predict_on_batch(job.store[job.validation])
    np.testing.assert_allclose(quick.logits(job.validation), whole, atol=1e-4)
    # The two heads start from different draws, and the convex fit brings them together.
    np.testing.assert_allclose(np.diff(whole), np.diff(plain.logits(job.validation)), rtol=0.1)


@pytest.mark.parametrize("precision", ["mixed_bfloat16", "mixed_float16"])
def test_mixed_precision_learns_and_gives_a_float32_model(job, precision):
    trained = procedures.on_pixels(job, precision)
    assert {layer.compute_dtype for layer in trained.model.layers} == {"float32"}
    assert (trained.logits(job.validation).argmax(axis=1) == LABELS[job.validation]).mean() > 0.9


def test_augmentation_moves_a_point_as_far_as_allowed_and_no_further():
    images = np.zeros((300, 41, 41, 1), np.float32)
    images[:, 20, 35] = 1

    def offsets(**settings):
        warped = augment(images, Augmentation(**settings), np.random.default_rng(0))[..., 0]
        return [
            (warped * (axis - 20)).sum(axis=(1, 2)) / warped.sum(axis=(1, 2)) for axis in np.indices((41, 41))
        ]

    assert np.abs(np.degrees(np.arctan2(*offsets(rotation=15)))).max() == pytest.approx(15, abs=0.6)
    assert np.abs(offsets(shift=0.1)[0]).max() == pytest.approx(4.1, abs=0.1)
    assert np.ptp(offsets(zoom=0.1)[1]) == pytest.approx(3, abs=0.3)
    assert set(np.rint(offsets(flip=True)[1])) == {-15, 15}


def test_a_saved_model_carries_its_card(job, tmp_path):
    model = attach(build_trunk(NETWORK), [*job.head(), keras.layers.Softmax()])
    storage.save(model, tmp_path / "m.keras", ["dark", "bright"], Preprocessing.of(NETWORK.input))
    loaded, images = heatcheck.load(tmp_path / "m.keras"), job.store[job.validation]
    assert (loaded.class_names, loaded.preprocessing) == (["dark", "bright"], Preprocessing(12, 12, 1))
    np.testing.assert_allclose(loaded.probabilities(images), model.predict_on_batch(images), atol=1e-5)
    model.save(tmp_path / "plain.keras")
    with pytest.raises(InputError, match="not saved by heatcheck"):
        heatcheck.load(tmp_path / "plain.keras")


def test_jax_trains_without_tensorflow(job):
    script = f"""
import json, sys, pathlib, numpy as np
{NO_TENSORFLOW}
from heatcheck import backend
from heatcheck.models.procedures import *
backend.configure(threads=1)
path, labels = pathlib.Path(sys.argv[1]), np.array({LABELS.tolist()})
network, settings = Network(**{NETWORK.model_dump()}), Training(**{job.training.model_dump()})
plan, validation = Plan.of(np.arange(45)), np.arange(45, 60)
job = Job(network, settings, Store(path), labels, plan, validation, 1, path.with_name("j.npz"))
print(json.dumps(on_pixels(job, "float32").logits(job.validation).argmax(axis=1).tolist()))
"""
    environment = os.environ | {"KERAS_BACKEND": "jax"}
    done = subprocess.run(
        [sys.executable, "-c", script, job.store.path], env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout.splitlines()[-1]) == LABELS[job.validation].tolist()


def tiny(**settings):
    keras.utils.set_random_seed(0)
    layers = [keras.layers.Dense(3, name="inner"), keras.layers.Dense(2, name="logits")]
    model = keras.Sequential([keras.Input((4,)), *layers])
    return model, Training(**settings)


def steps_taken(model, optimizer, count=3):
    """How far each weight moves on one fixed batch."""
    before = model.get_weights()
    model.compile(optimizer, keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    for _ in range(count):
        model.train_on_batch(np.random.default_rng(0).random((8, 4)), np.arange(8) % 2)
    return [after - start for after, start in zip(model.get_weights(), before, strict=True)]


def test_our_adam_with_l2_is_keras_adam_with_regularisers():
    model, settings = tiny(learning_rate=0.01, l2=0.1)
    ours = steps_taken(model, build_optimizer(model, settings))
    model, _ = tiny()
    for layer in model.layers:
        layer.kernel.regularizer = keras.regularizers.L2(0.1)
    for mine, theirs in zip(ours, steps_taken(model, keras.optimizers.Adam(0.01)), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-6)


def test_a_layer_moves_by_its_own_rate():
    moves = []
    for rates in ({}, {"log*": 10}):
        model, settings = tiny(optimizer="sgd", learning_rate=0.1, rates=rates)
        moves.append(steps_taken(model, build_optimizer(model, settings), count=1))
    for factor, plain, scaled in zip([1, 1, 10, 10], *moves, strict=True):
        np.testing.assert_allclose(scaled, factor * plain, atol=1e-6)
    with pytest.raises(InputError, match="no layer's name matches 'logit'"):
        build_optimizer(*tiny(rates={"logit": 2}))


def test_the_trunk_waits_while_the_head_trains_first(job):
    def moved(epochs):
        settings = Training(epochs=epochs, batch_size=8, keep="last", head_first={"epochs": 2})
        trained = procedures.on_pixels(
            replace(job, training=settings, checkpoint=job.checkpoint.with_stem(str(epochs))), "float32"
        )
        keras.utils.set_random_seed(job.seed)
        start = build_trunk(NETWORK).get_weights()
        return any((a != b).any() for a, b in zip(start, trained.model.get_weights(), strict=False))

    assert (moved(2), moved(3)) == (False, True)


def test_rates_decay_by_steps_and_patience_starts_after_the_frozen_epochs():
    settings = Training(
        learning_rate=1, decay={"every": 2}, patience=2, head_first={"epochs": 3, "learning_rate": 5}
    )
    history = [{"val_loss": index} for index in range(8)]
    assert [schedule.learning_rate(history[:n], settings) for n in range(8)] == [
        5,
        5,
        5,
        1,
        1,
        0.5,
        0.5,
        0.25,
    ]
    assert [schedule.finished(history[:n], settings) for n in range(6)] == [False] * 5 + [True]
    scores = [{"val_f1": f1, "val_loss": loss} for f1, loss in [(0.5, 0.1), (0.9, 0.7), (0.9, 0.6)]]
    assert [schedule.kept(scores, Training(monitor=name)) for name in ("loss", "f1")] == [0, 2]


@given(st.integers(5, 40), st.integers(1, 6), st.integers(2, 8))
def test_epochs_of_fixed_steps_go_through_all_examples_before_any_repeats(count, steps, size):
    settings = Training(steps=steps, batch_size=size)
    epochs = [training._batches(count, settings, 3, epoch, None) for epoch in range(2 * count)]
    assert {(len(epoch), len(epoch[-1])) for epoch in epochs} == {(steps, size)}
    assert (np.sort(np.reshape(epochs, (-1, count)), axis=1) == np.arange(count)).all()
