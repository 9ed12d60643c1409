"""Fitted rules applied to images."""

from collections.abc import Iterator

import keras
import numpy as np
from scipy.special import expit

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier, as_classifier
from heatcheck.pli.features import Batch, Images, channels_of, kernel_weights, network_for, read
from heatcheck.pli.rules import Rules

UNFITTED = (
    "PLI needs rules fitted to this model: rules = heatcheck.pli.fit(model, train_images, train_labels, "
    "validation_images, validation_labels). Pass them as rules=, or store them in a copy of the model's file "
    "with heatcheck.pli.save(rules, source, destination)."
)


def rules_for(classifier: Classifier, rules: Rules | None, images: Images) -> Rules:
    """`rules`, or else the classifier's own, checked against its architecture."""
    rules = classifier.rules if rules is None else rules
    if rules is None:
        raise InputError(UNFITTED)
    if not isinstance(rules, Rules):
        raise InputError(f"rules must come from heatcheck.pli.fit or Rules.from_json; got {rules!r:.60}.")
    network, problem = network_for(classifier, images), None
    try:
        if (channels := channels_of(network, list(rules.layers))) != rules.layers:
            problem = f"They read the channels {rules.layers}, and it has {channels}."
        elif (count := kernel_weights(classifier)) != rules.kernel_weights:
            problem = f"That had {rules.kernel_weights:,} kernel weights, and this has {count:,}."
    except InputError as error:
        problem = str(error)
    if problem:
        raise InputError(f"These PLI rules were fitted to another architecture: fit them again. {problem}")
    return rules


def infer_batches(
    classifier: Classifier, rules: Rules, images: Images, batch_size: int | None = None
) -> Iterator[tuple[Batch, np.ndarray]]:
    """Each batch with its infection maps."""
    mix = np.array(rules.channel_weights)[:, None]
    for batch in read(classifier, images, list(rules.layers), mix, batch_size=batch_size):
        yield batch, rules.infer(batch.evidence[..., 0], batch.images)


def infection(model: keras.Model | Classifier, rules: Rules | None, images: Images) -> np.ndarray:
    """Float32 maps (N, H, W) in [0.1, 1], on which 0.55 favours neither class."""
    classifier = as_classifier(model)
    rules = rules_for(classifier, rules, images)
    maps = np.empty((len(images), *network_for(classifier, images).shape[:2]), np.float32)
    for batch, inferred in infer_batches(classifier, rules, images):
        maps[batch.rows] = inferred
    return maps


def decide(model: keras.Model | Classifier, rules: Rules | None, images: Images) -> dict[str, np.ndarray]:
    """The positive class's probability (N,) by "pli", and by "logistic" regression on the same features."""
    classifier = as_classifier(model)
    rules = rules_for(classifier, rules, images)
    decisions = {"pli": np.empty(len(images)), "logistic": np.empty(len(images))}
    for batch, maps in infer_batches(classifier, rules, images):
        decisions["pli"][batch.rows] = rules.probability(maps)
        decisions["logistic"][batch.rows] = expit(rules.logistic(batch.means))
    return decisions
