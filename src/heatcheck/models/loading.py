"""Opening a trained model as a classifier."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier
from heatcheck.models.storage import read_card, read_model


def load(path: str | Path) -> Classifier:
    """A model that heatcheck trained. Its `preprocessing(file)` gives the input for an image file."""
    card = read_card(Path(path))
    if card is None:
        raise InputError(f"{path} was not saved by heatcheck: open it with keras.saving.load_model")
    return Classifier(read_model(Path(path)), class_names=card.class_names, preprocessing=card.preprocessing)
