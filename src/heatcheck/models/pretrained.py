"""ImageNet trunks from timm, as graphs of core Keras layers that load without keras-hub."""

import random
from collections.abc import Callable
from pathlib import Path

import keras
from filelock import FileLock

from heatcheck.errors import InputError
from heatcheck.files import cache_folder, is_sound_zip, whole

MEAN = (0.485, 0.456, 0.406)
DEVIATION = (0.229, 0.224, 0.225)


def _converted(name: str) -> Path:
    """The trunk's file in the cache. Only the first use of a name needs keras-hub and the network."""
    path = cache_folder() / "weights" / f"{name}.keras"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{path}.lock"):
        if not is_sound_zip(path):
            # Keras seeds new layers from this generator, and a first run must draw what later ones do.
            generator = random.getstate()
            import keras_hub

            try:
                backbone = keras_hub.models.Backbone.from_preset(f"hf://timm/{name}")
            except Exception as error:  # keras-hub passes on whatever its HTTP stack raises
                raise InputError(
                    f"Cannot download the ImageNet weights https://huggingface.co/timm/{name} "
                    f"({type(error).__name__}): run this study once on a connected machine and copy "
                    f"weights/{path.name} from its heatcheck cache to {path}"
                ) from error
            with whole(path) as scratch:
                keras.Model(backbone.input, backbone.output, name="trunk").save(scratch)
            random.setstate(generator)
    return path


def trunk(name: str, size: int, *, first: Callable | None = None) -> keras.Model:
    """The timm model `name` from (size, size, 3) pixels to its last feature map, in the current dtype policy.

    The weights expect pixels normalised by `MEAN` and `DEVIATION`. `first` is a layer to put in front.
    """
    stored = keras.saving.load_model(_converted(name))
    pixels = keras.Input((size, size, 3), name="image")
    entry = first(pixels) if first else pixels
    policy = keras.config.dtype_policy().name
    model = keras.models.clone_model(
        stored,
        input_tensors=pixels,
        clone_function=lambda layer: type(layer).from_config(layer.get_config() | {"dtype": policy}),
        call_function=lambda layer, x, **options: layer(entry if x is pixels else x, **options),
    )
    for layer in stored.layers:
        if layer.weights:
            model.get_layer(layer.name).set_weights(layer.get_weights())
    return model
