"""The report's gallery: each image, its maps and its outlines as layers that the page stacks."""

from typing import Any

import numpy as np
from PIL import Image
from skimage.segmentation import find_boundaries

from heatcheck.data.preprocessing import resize
from heatcheck.report import style
from heatcheck.report.examples import Example, examples
from heatcheck.report.overlays import picture
from heatcheck.report.pages import embedded
from heatcheck.report.results import Results
from heatcheck.study.outputs import Tested

_SIDE = 224
_OUTLINES = {"lung": (255, 255, 255, 255), "lesion": (86, 180, 233, 255), "box": (86, 180, 233, 255)}


def _heat(heatmap: np.ndarray) -> str:
    values = resize(style.relative(heatmap), _SIDE, _SIDE)
    colours = style.colouring(bool(heatmap.min() < 0)).to_rgba(values)
    colours[..., 3] = np.sqrt(np.abs(values))
    return embedded(Image.fromarray(np.rint(255 * colours).astype(np.uint8)), quality=70)


def _outlines(masks: dict[str, np.ndarray]) -> str | None:
    drawn = np.zeros((_SIDE, _SIDE, 4), np.uint8)
    for region, mask in masks.items():
        drawn[find_boundaries(resize(mask.astype(np.float32), _SIDE, _SIDE) > 0.5)] = _OUTLINES[region]
    return embedded(Image.fromarray(drawn)) if drawn.any() else None


def _card(results: Results, model: str, example: Example) -> dict[str, Any]:
    classes, privacy = results.classes(model), results.privacy(results.study.data_of(model))
    return {
        "url": embedded(picture(resize(example.image, _SIDE, _SIDE)), quality=80),
        "outlines": _outlines(example.masks),
        "name": ", ".join(filter(None, [privacy.image_name(example.id), privacy.patient_name(example.id)])),
        "truth": classes.index(example.label),
        "predicted": int(example.chances.argmax()),
        "chance": float(example.chances.max()),
        "target": example.target,
        "maps": {},
    }


def gallery(results: Results, model: str) -> dict[str, Any]:
    """The model's `classes`, its `methods` by name, and `cards` for the test images whose maps were kept."""
    cards: dict[int, dict[str, Any]] = {}
    methods = {}
    for method in results.methods(model):
        for example in examples(results, model, method, Tested()):
            if example.id not in cards:
                cards[example.id] = _card(results, model, example)
            cards[example.id]["maps"][method] = _heat(example.heatmap)
            methods[method] = results.method_title(model, method)
    return {"classes": results.classes(model), "methods": methods, "cards": list(cards.values())}


def colour_scales() -> dict[str, str]:
    """Both colour maps as CSS gradients."""
    return {
        name: ", ".join(
            "rgb({}, {}, {})".format(*colour[:3])
            for colour in style.colouring(low < 0).to_rgba(np.linspace(low, 1, 9), bytes=True)
        )
        for name, low in {"unsigned": 0, "signed": -1}.items()
    }
