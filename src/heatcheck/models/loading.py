"""Opening a trained model as a classifier."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.models.classifier import Classifier
from heatcheck.models.storage import read_card, read_model
from heatcheck.pli.storage import read_rules


def load(path: str | Path) -> Classifier:
    """A model that heatcheck trained or gave PLI rules to.

    If it trained it, `preprocessing(file)` gives the input for an image file.
    """
    path = Path(path)
    card, rules = read_card(path), read_rules(path)
    if card is None and rules is None:
        raise InputError(f"{path} was not saved by heatcheck: open it with keras.saving.load_model")
    return Classifier(read_model(path), rules=rules, **(card._asdict() if card else {}))
