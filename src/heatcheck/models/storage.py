"""A trained model as one .keras file that carries its class names and preprocessing.

A .keras file is a ZIP archive. The card is one more member, which Keras itself ignores, and so are a texture
model's settings and baselines.
"""

import copy
import json
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
from numpy.typing import ArrayLike
from pydantic import TypeAdapter

from heatcheck.data.preprocessing import Preprocessing
from heatcheck.errors import InputError
from heatcheck.files import whole
from heatcheck.models import texture_layers  # noqa: F401  Keras loads only the layers that it has met.
from heatcheck.radiomics.cells import Cells
from heatcheck.radiomics.encoding import Encoder, encoder_for
from heatcheck.study.texture import Texture

_MEMBER = "heatcheck.json"
_TEXTURE = "heatcheck_texture.json"
_FORMAT = 1


class Card(NamedTuple):
    class_names: list[str]
    preprocessing: Preprocessing


def _texture_member(encoder: Encoder, images: ArrayLike) -> str:
    baselines = [[part.tolist() for part in encoder.cells(image)] for image in np.asarray(images)]
    size = [encoder.height, encoder.width]
    return json.dumps({"settings": encoder.settings.model_dump(), "size": size, "baselines": baselines})


def save(
    model: keras.Model,
    path: Path,
    class_names: Sequence[str],
    preprocessing: Preprocessing,
    *,
    encoder: Encoder | None = None,
    baselines: ArrayLike = (),
) -> None:
    """A texture model has an `encoder`. Of its `baselines`, training images, only the matrices are kept."""
    card = {"format": _FORMAT, "class_names": list(class_names), "preprocessing": asdict(preprocessing)}
    with whole(path) as scratch:
        model.save(scratch)
        with zipfile.ZipFile(scratch, "a") as archive:
            archive.writestr(_MEMBER, json.dumps(card, indent=2))
            if encoder:
                archive.writestr(_TEXTURE, _texture_member(encoder, baselines), zipfile.ZIP_DEFLATED)


def _open(path: Path) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(path)
    except (OSError, zipfile.BadZipFile) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or 'not a .keras file'}") from None


def read_member(path: Path, name: str) -> bytes | None:
    with _open(path) as archive:
        try:
            return archive.read(name) if name in archive.namelist() else None
        except zipfile.BadZipFile as error:
            raise InputError(f"{path} is damaged: {error}") from None


def copy_with(source: Path, destination: Path, name: str, text: str) -> None:
    """Copy a .keras file with `text` as its member `name`. The two paths may be the same."""
    with whole(destination) as scratch, _open(source) as old, zipfile.ZipFile(scratch, "w") as new:
        for member in old.infolist():
            if member.filename != name:
                with old.open(member) as reader, new.open(copy.copy(member), "w") as writer:
                    shutil.copyfileobj(reader, writer)
        new.writestr(zipfile.ZipInfo(name), text)


def read_card(path: Path) -> Card | None:
    """The card of a model that heatcheck trained; None for any other .keras file."""
    if (text := read_member(path, _MEMBER)) is None:
        return None
    card = json.loads(text)
    if card["format"] > _FORMAT:
        raise InputError(f"{path} was saved by a later heatcheck: upgrade to open it")
    return Card(card["class_names"], TypeAdapter(Preprocessing).validate_python(card["preprocessing"]))


def read_texture(path: Path) -> tuple[Encoder, list[Cells]] | None:
    """The encoder and baselines of a texture model; None for a model of pixels."""
    if (text := read_member(path, _TEXTURE)) is None:
        return None
    stored = json.loads(text)
    baselines = [Cells(np.array(keys, np.int64), np.array(values)) for keys, values in stored["baselines"]]
    return encoder_for(Texture(**stored["settings"]), tuple(stored["size"])), baselines


def read_model(path: Path) -> keras.Model:
    """Load in Keras's safe mode, which runs no code stored in the file."""
    try:
        return keras.saving.load_model(path, compile=False, safe_mode=True)
    except (ValueError, TypeError, KeyError, OSError) as error:
        cause = str(error).rsplit("Exception encountered: ", 1)[-1].split(". ")[0]
        raise InputError(f"{path}: Keras cannot load it in safe mode: {cause}") from error
