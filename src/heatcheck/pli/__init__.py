"""Pixel-Level Interpretability: a reconstruction of Ennab and Mcheick's (2025) convolutional-fuzzy method."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # The steps' code fingerprints follow these imports too.
    from heatcheck.pli.fitting import fit, fit_each
    from heatcheck.pli.inference import decide, infection
    from heatcheck.pli.rules import Rules
    from heatcheck.pli.storage import save

__all__ = ["Rules", "decide", "fit", "fit_each", "infection", "save"]
# Imported on first use, so that reading rules does not pay for Keras.
_MODULES = {
    "Rules": "rules",
    "decide": "inference",
    "fit": "fitting",
    "fit_each": "fitting",
    "infection": "inference",
    "save": "storage",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'heatcheck.pli' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
