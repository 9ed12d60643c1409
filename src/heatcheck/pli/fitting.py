"""Fitting PLI to a trained network, from image labels alone.

The training images pass once for their channels' means, and a bounded sample of them again for the rules.
The validation images pass once, for the thresholds and the calibration.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import keras
import numpy as np
from numpy.typing import ArrayLike

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier, as_classifier
from heatcheck.pli.features import Batch, Images, channels_of, kernel_weights, network_for, read
from heatcheck.pli.learning import baseline, calibrate, channel_weights, histogram, learn_rules, thresholds
from heatcheck.pli.rules import RuleBase, Rules, intensity, pool
from heatcheck.study.pli import Pli

_DEPTHS = 3
_IMAGES_A_CLASS = 96
_PIXELS_AN_IMAGE = 2048
_DEFAULTS = Pli()


def _is_positive(name: str, labels: ArrayLike, images: Images, positive: int) -> np.ndarray:
    labels = np.asarray(labels)
    if labels.shape != (len(images),) or not np.isin(labels, (0, 1)).all():
        raise InputError(
            f"{name}_labels must be a class index, 0 or 1, for each of the {len(images)} images; "
            f"got shape {labels.shape} with the values {np.unique(labels.astype(str))[:4].tolist()}."
        )
    if len(np.unique(labels)) < 2:
        raise InputError(f"PLI needs both classes among the {name} images.")
    return labels == positive


def _sample(positive: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    chosen = [rng.permutation(np.flatnonzero(side))[:_IMAGES_A_CLASS] for side in (positive, ~positive)]
    return np.sort(np.concatenate(chosen))


def _describe(batches: Iterable[Batch], chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every image's channel means, and the channels at some places of the `chosen` images."""
    means, spots = [], []
    for batch in batches:
        means.append(batch.means)
        spots.append(batch.spots[np.isin(batch.rows, chosen)].reshape(-1, batch.means.shape[1]))
    return np.concatenate(means), np.concatenate(spots)


def _rule_bases(
    batches: Iterable[Batch], positive: np.ndarray, settings: Sequence[Pli], columns: Sequence[int]
) -> list[RuleBase]:
    """Rules from randomly drawn pixels. `columns` says which evidence each of `settings` reads."""
    rng, evidence = np.random.default_rng(0), []
    intensities: dict = {one.normalisation: [] for one in settings}
    for batch in batches:
        count, height, width, _ = batch.evidence.shape
        places = rng.integers(height * width, size=(count, _PIXELS_AN_IMAGE))
        pixels = np.arange(count)[:, None], *np.divmod(places, width)
        evidence.append(batch.evidence[pixels])
        for normalisation, parts in intensities.items():
            parts.append(intensity(batch.images, normalisation)[pixels])
    sampled = np.concatenate(evidence)
    return [
        learn_rules(sampled[..., column], np.concatenate(intensities[one.normalisation]), positive, one)
        for one, column in zip(settings, columns, strict=True)
    ]


def _validate(
    batches: Iterable[Batch], positive: np.ndarray, bases: Sequence[RuleBase], columns: Sequence[int]
) -> tuple[np.ndarray, list[dict]]:
    """The channels' means, and for each rule base its thresholds and calibration."""
    means, pooled = [], np.empty((len(bases), len(positive), 1))
    counts = [histogram(np.empty(0)) for _ in bases]
    for batch in batches:
        means.append(batch.means)
        for base, column, scores, count in zip(bases, columns, pooled, counts, strict=True):
            maps = base.infer(batch.evidence[..., column], batch.images)
            scores[batch.rows] = pool(maps)
            count += histogram(maps[~positive[batch.rows]])
    return np.concatenate(means), [
        {"thresholds": thresholds(count), "calibration": calibrate(scores, positive)}
        for scores, count in zip(pooled, counts, strict=True)
    ]


def _emphasis(channels: Sequence[int]) -> np.ndarray:
    """A factor for each channel of several layers, highest in the middle ones: 1, 2, 1 for three."""
    rising = np.arange(1, len(channels) + 1)
    return np.minimum(rising, rising[::-1]).repeat(channels)


def fit_each(
    model: keras.Model | Classifier,
    train_images: Images,
    train_labels: ArrayLike,
    validation_images: Images,
    validation_labels: ArrayLike,
    *,
    positive: int = 1,
    settings: Sequence[Pli],
) -> list[Rules]:
    """What `fit` gives for each of `settings`, from the forward passes that one fit needs."""
    if positive not in (0, 1):
        raise InputError(f"positive must be a class index, 0 or 1; got {positive!r}.")
    ill = _is_positive("train", train_labels, train_images, positive)
    truth = _is_positive("validation", validation_labels, validation_images, positive)
    classifier = as_classifier(model)
    network_for(classifier, validation_images)
    network = network_for(classifier, train_images)
    if network.classes != 2 or classifier.multi_label:
        raise InputError(f"PLI tells two exclusive classes apart; the model has {network.units} outputs.")
    if not settings:
        return []

    wanted = [tuple(dict.fromkeys(one.layers or network.stages()[-_DEPTHS:])) for one in settings]
    choices = list(dict.fromkeys(wanted))
    columns = [choices.index(layers) for layers in wanted]
    channels = channels_of(network, [name for layers in choices for name in layers])
    owners = np.repeat(list(channels), list(channels.values()))
    rows = [np.concatenate([np.flatnonzero(owners == name) for name in layers]) for layers in choices]
    mix = np.zeros((len(owners), len(choices)))
    run: Callable[..., Iterable[Batch]] = partial(read, classifier, layers=list(channels))

    sample = _sample(ill)
    means, background = _describe(run(train_images, mix=mix), sample[~ill[sample]])
    each = (owners == name for name in channels)
    weights = np.concatenate([channel_weights(means[:, own], ill, background[:, own]) for own in each])
    for column, (layers, used) in enumerate(zip(choices, rows, strict=True)):
        mix[used, column] = weights[used] * _emphasis([channels[name] for name in layers])
    bases = _rule_bases(run(train_images, mix=mix, index=sample), ill[sample], settings, columns)
    held_out, validated = _validate(run(validation_images, mix=mix), truth, bases, columns)
    baselines = [baseline(means[:, used], ill, held_out[:, used], truth) for used in rows]
    return [
        Rules(
            **dict(base),
            **decision,
            positive=positive,
            kernel_weights=kernel_weights(classifier),
            layers={name: channels[name] for name in choices[column]},
            channel_weights=mix[rows[column], column].tolist(),
            logistic=baselines[column],
        )
        for base, decision, column in zip(bases, validated, columns, strict=True)
    ]


def fit(
    model: keras.Model | Classifier,
    train_images: Images,
    train_labels: ArrayLike,
    validation_images: Images,
    validation_labels: ArrayLike,
    *,
    positive: int = 1,
    settings: Pli = _DEFAULTS,
) -> Rules:
    """Rules for a model of two classes, of which `positive` is the disease. Labels are class indices."""
    data = train_images, train_labels, validation_images, validation_labels
    return fit_each(model, *data, positive=positive, settings=[settings])[0]
