"""Giving mask files to their images, and telling what they outline."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import ndimage

from heatcheck.data.folders import folders_of, telling
from heatcheck.data.images import read_mask
from heatcheck.data.refusals import answer
from heatcheck.data.scanning import MASK_WORDS, is_mask_folder, stem, words
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading

_KINDS = {
    **dict.fromkeys(("lung", "lungs", "lungmask", "organ", "leftmask", "rightmask"), "lung"),
    **dict.fromkeys(("lesion", "lesions", "infection", "tumor", "tumour", "nodule"), "lesion"),
}
_IMAGE_WORDS = ("image", "img")


def _key(found: list[str]) -> tuple[str, ...]:
    return tuple(word for word in found if word not in _IMAGE_WORDS)


def _keys(mask: str) -> list[tuple[tuple[str, ...], str]]:
    """The names that a mask's image may have, likeliest first, each with the kind that the rest implies."""
    found = words(stem(mask))
    at = max((index for index, word in enumerate(found) if word in MASK_WORDS), default=None)
    if at is None:
        return [(_key(found), "")]
    keys = []
    for after in (found[at + 1 :], []):  # what follows may only count the masks of one image
        keys.append((_key(found[:at] + after), _KINDS.get(found[at], "")))
        if at and found[at - 1] in _KINDS:
            keys.append((_key(found[: at - 1] + after), _KINDS[found[at - 1]]))
    return keys


def _owner(mask: str, places: frozenset[str], namesakes: dict[frozenset[str], list[str]]) -> str | None:
    """The image in the matching folder; else one whose folders do not contradict the mask's."""
    owners = namesakes.get(places) or [
        image
        for theirs, images in namesakes.items()
        if theirs < places or theirs > places
        for image in images
    ]
    if len(owners) > 1:
        raise InputError(f"{mask} could be the mask of {owners[0]} or of {owners[1]}; list masks in a table")
    return owners[0] if owners else None


def _looks_like_lungs(mask: np.ndarray) -> bool:
    """Two large parts, one on each side of the middle."""
    parts = ndimage.label(mask)[0]
    large = np.flatnonzero(np.bincount(parts.ravel())[1:] > 0.03 * mask.size) + 1
    across = sorted(np.nonzero(parts == part)[1].mean() / mask.shape[1] for part in large)
    return len(across) == 2 and across[0] < 0.45 and across[1] > 0.55


def kind_of(masks: Sequence[str], reading: Reading, notes: list[str]) -> str:
    """What masks outline when their names do not say: what the study says, or else judged from a few."""
    if reading.masks:
        return reading.masks
    some = [mask for mask in masks[:: max(1, len(masks) // 12)] if Path(mask).is_file()]
    lungs = sum(_looks_like_lungs(read_mask(mask)) for mask in some) > len(some) / 2
    kind, other = ("lung", "lesion") if lungs else ("lesion", "lung")
    notes.append(f"The masks look like outlines of the {kind}. If not, {answer('masks', other)}.")
    return kind


def pair_masks(
    images: pd.Series, masks: Sequence[str], root: Path, reading: Reading, notes: list[str]
) -> dict[str, pd.Series]:
    """The manifest's mask columns for `images`. An image's several masks of one kind take a line each."""
    named: dict[tuple[str, ...], dict[frozenset[str], list[str]]] = defaultdict(lambda: defaultdict(list))
    for image in images if masks else []:
        named[_key(words(stem(image)))][frozenset(telling(folders_of(image, root)))].append(image)
    given, strays = [], []
    for mask in masks:
        folders = folders_of(mask, root)
        hints = [_KINDS.get(word) for name in filter(is_mask_folder, folders) for word in words(name)]
        places = frozenset(telling(folders))
        for key, kind in _keys(mask):
            if owner := _owner(mask, places, named.get(key, {})):
                given.append((owner, mask, kind or next(filter(None, hints), "")))
                break
        else:
            strays.append(mask)
    if strays:
        notes.append(f"{len(strays):,} masks match no image by name and are not used, such as {strays[0]}.")
    found = pd.DataFrame(given, columns=["image", "mask", "kind"])
    if len(unnamed := found["mask"][found.kind == ""]):
        found["kind"] = found.kind.replace("", kind_of(list(unnamed), reading, notes))
    return {
        f"{kind}_mask": images.map(some.groupby("image")["mask"].agg("\n".join)).fillna("")
        for kind, some in found.groupby("kind")
    }
