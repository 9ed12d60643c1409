"""The model to explain, with its class names and preprocessing settled."""

import numpy as np

from heatcheck.errors import InputError
from heatcheck.explaining.presets import UNSTATED, stated
from heatcheck.explaining.request import Request
from heatcheck.loading import open_classifier
from heatcheck.models.classifier import Classifier
from heatcheck.models.storage import read_card
from heatcheck.pli.inference import UNFITTED
from heatcheck.pli.storage import read_rules
from heatcheck.study.methods import FITTED


def open_model(request: Request) -> Classifier:
    card, flags = read_card(request.model), request.preprocessing
    if card and (flags or request.classes):
        raise InputError(
            f"The model carries its own preprocessing and classes: drop --{next(iter(flags), 'classes')}."
        )
    if not card and not flags.keys() & {"preset", "range"}:
        raise InputError(UNSTATED)
    rules = None
    if set(request.methods) & set(FITTED) and (rules := read_rules(request.model)) is None:
        raise InputError(f"{request.model} carries no rules. {UNFITTED}")
    classifier = open_classifier(request.model, activation=request.activation, rules=rules)
    steps = classifier.preprocessing = card.preprocessing if card else stated(classifier.input_shape, flags)

    count = classifier.logits(np.zeros((1, steps.height, steps.width, steps.channels), np.float32)).shape[1]
    classifier.class_names = card.class_names if card else request.classes or [str(i) for i in range(count)]
    if (
        len({name.casefold() for name in classifier.class_names}) != count
        or len(classifier.class_names) != count
    ):
        raise InputError(f"--classes needs {count} different names, in the order of the model's outputs.")
    if classifier.activation is None:
        raise InputError(
            "The model ends in bare logits: give --activation softmax if its classes exclude each other, "
            "or --activation sigmoid for independent findings."
        )
    if classifier.multi_label and request.target is None:
        raise InputError("The model scores several independent findings: choose one with --target.")
    return classifier
