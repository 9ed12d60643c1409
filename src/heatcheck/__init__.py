"""Train medical image classifiers, explain them, and measure whether the result deserves belief."""

from importlib import import_module
from typing import Any

# Imported on first use, so that `import heatcheck` does not pay for Keras.
_PUBLIC = {
    "read_image": "heatcheck.data.images",
    "load": "heatcheck.loading",
    "explain": "heatcheck.explainers",
    "score": "heatcheck.metrics.scoring",
}
_MODULES = ("pli", "radiomics")
__all__ = [*_PUBLIC, *_MODULES]


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f"heatcheck.{name}")
    if name not in _PUBLIC:
        raise AttributeError(f"module 'heatcheck' has no attribute {name!r}")
    return getattr(import_module(_PUBLIC[name]), name)


def __dir__() -> list[str]:
    return __all__
