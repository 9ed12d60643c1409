"""The preprocessing of a model that does not carry its own. It is stated by the user, never guessed."""

from dataclasses import fields
from typing import Any

from heatcheck.data.preprocessing import Preprocessing
from heatcheck.errors import InputError
from heatcheck.study.base import unknown

PRESETS: dict[str, dict[str, Any]] = {
    "raw": {"range": (0, 255)},
    "unit": {"range": (0, 1)},
    "symmetric": {"range": (-1, 1)},
    "torch": {"range": (0, 1), "mean": (0.485, 0.456, 0.406), "deviation": (0.229, 0.224, 0.225)},
    "caffe": {"range": (0, 255), "order": "bgr", "mean": (103.939, 116.779, 123.68)},
}
UNSTATED = """The model does not say how its input was prepared, and a wrong guess gives convincing nonsense.
Give --range LOW,HIGH (with --mean, --deviation and --order if it used them), or one of:
  --preset raw        0 to 255: a model with a Rescaling layer inside; Keras's EfficientNet, ConvNeXt
  --preset unit       0 to 1: images divided by 255
  --preset symmetric  -1 to 1: Keras's MobileNetV2, Inception, Xception, ResNetV2
  --preset torch      0 to 1, then ImageNet's mean and deviation: Keras's DenseNet, timm, torchvision
  --preset caffe      BGR, 0 to 255, minus ImageNet's mean: Keras's ResNet50, VGG"""


def stated(shape: tuple[int | None, ...], flags: dict[str, Any]) -> Preprocessing:
    """From the model's (H, W, C) input and the flags that were given. Colour follows the model's channels."""
    preset = flags.get("preset")
    if preset and preset not in PRESETS:
        raise InputError(unknown("preset", preset, PRESETS))
    given = PRESETS.get(preset or "", {}) | {
        f.name: flags[f.name] for f in fields(Preprocessing) if f.name in flags
    }
    if len(shape) != 3 or shape[2] not in (1, 3):
        raise InputError(f"The model must take images of 1 or 3 channels, last; its input is {shape}.")
    asked = (flags.get("size") or (None,)) * 2
    height, width = (int(own or other or 0) for own, other in zip(shape[:2], asked, strict=False))
    if min(height, width) < 1:
        raise InputError("The model takes images of any size: give --size, the size it was trained at.")
    if "size" in flags and asked[:2] != (height, width):
        raise InputError(f"--size differs from the model's own input of {height} x {width}.")
    for name in ("mean", "deviation"):
        if len(given.get(name, (0,))) not in (1, shape[2]):
            raise InputError(
                f"The {name} has {len(given[name])} values, but the model takes {shape[2]} channels."
            )
    if len(given["range"]) != 2 or len(set(given["range"])) != 2 or 0 in given.get("deviation", ()):
        raise InputError("--range takes two different numbers, such as 0,255, and --deviation cannot be 0.")
    return Preprocessing(height, width, shape[2], color=shape[2] == 3, **given)


def in_words(steps: Preprocessing) -> str:
    def numbers(values: tuple[float, ...]) -> str:
        return ", ".join(f"{value:g}" for value in values)

    colour = (
        steps.order.upper()
        if steps.color
        else "grey" + f" in {steps.channels} channels" * (steps.channels > 1)
    )
    fitted = "cropped at the centre and resized" if steps.fit == "crop" else "stretched"
    words = [
        f"{fitted} to {steps.height} x {steps.width} ({steps.interpolation})",
        colour,
        f"from {steps.range[0]:g} (black) to {steps.range[1]:g} (white)",
        *[f"minus {numbers(steps.mean)}"] * any(steps.mean),
        *[f"divided by {numbers(steps.deviation)}"] * (set(steps.deviation) != {1}),
    ]
    return "; ".join(words)
