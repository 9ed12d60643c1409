"""Opening a trained model as a classifier."""

from pathlib import Path
from typing import Any

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier
from heatcheck.models.storage import read_card, read_model, read_texture
from heatcheck.models.texture import TextureClassifier
from heatcheck.pli.storage import read_rules


def open_classifier(path: Path, **options: Any) -> Classifier:
    """Any .keras file as a classifier of pixels, with the options of `Classifier`."""
    model, texture = read_model(path), read_texture(path)
    return TextureClassifier(model, *texture, **options) if texture else Classifier(model, **options)


def load(path: str | Path) -> Classifier:
    """A model that heatcheck trained or gave PLI rules to.

    If it trained it, `preprocessing(file)` gives the input for an image file.
    """
    path = Path(path)
    card, rules = read_card(path), read_rules(path)
    if card is None and rules is None:
        raise InputError(f"{path} was not saved by heatcheck: open it with keras.saving.load_model")
    return open_classifier(path, rules=rules, **(card._asdict() if card else {}))
