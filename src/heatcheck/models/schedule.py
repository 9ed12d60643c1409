"""When training stops, which epoch it keeps, and each epoch's learning rate.

All follow from the history alone, so a resumed run needs no other state.
"""

import numpy as np

from heatcheck.study.models import Training

Epoch = dict[str, float]


def _badness(epoch: Epoch, settings: Training) -> tuple[float, float]:
    """Lower is better. The loss breaks ties of a count."""
    return 0 if settings.monitor == "loss" else -epoch[f"val_{settings.monitor}"], epoch["val_loss"]


def frozen_epochs(settings: Training) -> int:
    return settings.head_first.epochs if settings.head_first else 0


def best(history: list[Epoch], settings: Training) -> int:
    return min(range(len(history)), key=lambda index: _badness(history[index], settings))


def kept(history: list[Epoch], settings: Training) -> int:
    return best(history, settings) if settings.keep == "best" else len(history) - 1


def learning_rate(history: list[Epoch], settings: Training) -> float:
    """The next epoch's. Plateau and decay count from the end of `head_first`."""
    if settings.head_first and len(history) < settings.head_first.epochs:
        return settings.head_first.learning_rate or settings.learning_rate
    history = history[frozen_epochs(settings) :]
    rate, lowest, waited = settings.learning_rate, np.inf, 0
    for epoch in history:
        lowest, waited = min(lowest, epoch["val_loss"]), 0 if epoch["val_loss"] < lowest else waited + 1
        if settings.plateau and waited == settings.plateau.patience:
            rate, waited = rate * settings.plateau.factor, 0
    return rate * (settings.decay.factor ** (len(history) // settings.decay.every) if settings.decay else 1)


def finished(history: list[Epoch], settings: Training) -> bool:
    if not history or not settings.patience:
        return len(history) >= settings.epochs
    waited = len(history) - max(best(history, settings) + 1, frozen_epochs(settings))
    return waited >= settings.patience or len(history) >= settings.epochs
