"""Reading classes, splits and patients from the names of folders."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from heatcheck.data.refusals import answer, listed
from heatcheck.data.scanning import is_mask_folder, words
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading

_SPLITS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation", "validate", "dev"), "validation"),
    **dict.fromkeys(("test", "testing"), "test"),
}
_GENERIC = frozenset({"image", "images", "img", "imgs", "data", "set", "png", "jpg", "jpeg", "dicom", "dcm"})


@cache
def split_name(text: str) -> str:
    """Our name for `Val`, `train_images` and the like; "" if it is no split."""
    return _SPLITS.get(" ".join(word for word in words(text) if word not in _GENERIC), "")


@cache
def _tells(name: str) -> bool:
    return not (is_mask_folder(name) or (words(name) and set(words(name)) <= _GENERIC))


def folders_of(path: str, root: Path) -> tuple[str, ...]:
    return Path(os.path.relpath(path, root)).parts[:-1]


def telling(folders: Iterable[str]) -> list[str]:
    """The folder names that say something about an image, which `images` and `masks` do not."""
    return [split_name(name) or name for name in folders if _tells(name)]


def _are_patients(names: pd.DataFrame) -> bool:
    """Whether the folders inside each class are many or numbered, and not one short list throughout."""
    pairs = names[names[1] != ""][[0, 1]].drop_duplicates()
    counts, shared = pairs.groupby(0).size(), pairs[1].duplicated(keep=False)
    if shared.all() and counts.max() <= 6:
        return False
    numbered = pairs[1].map(lambda name: bool(re.search(r"\d", name))).mean() > 0.9
    return counts.min() >= 3 if numbered else counts.min() >= 8 and shared.mean() < 0.5


def _levels(root: Path, names: pd.DataFrame, notes: list[str]) -> Sequence[str]:
    if 1 not in names or (names.groupby(0)[1].nunique() == 1).all():
        return ["label"]
    if _are_patients(names):
        notes.append("Each folder inside a class is taken as one patient.")
        return ["label", "patient_id"]
    seen = ", ".join(listed(sorted(set(names[0] + "/" + names[1])), 6))
    raise InputError(
        f"{root} has two levels of folders ({seen}), and either could be the class. Say what each level is, "
        f"of label, patient_id, origin (a hospital) and ignore: {answer('levels', 'origin,label')}."
    )


def from_folders(root: Path, images: Sequence[str], reading: Reading, notes: list[str]) -> pd.DataFrame:
    """Rows of `image`, `split`, `label` and whatever else the levels of folders under `root` give."""
    places = {image: telling(folders_of(image, root)) for image in images}
    splits = {image: next(filter(None, map(split_name, names)), "") for image, names in places.items()}
    places = {image: [name for name in names if not split_name(name)] for image, names in places.items()}
    # Folders that hold everything, as unpacked archives do, say nothing.
    while len({names[0] for names in places.values() if names}) == 1:
        places = {image: names[1:] for image, names in places.items()}
    if not any(places.values()):
        raise InputError(
            f"{root} has {len(images):,} images, but neither two folders of classes nor a table that "
            "labels them"
        )
    if loose := [image for image, names in places.items() if not names]:
        notes.append(f"{len(loose):,} images lie in no class folder and are left out, such as {loose[0]}.")
    kept = [image for image, names in places.items() if names]
    names = pd.DataFrame([places[image] for image in kept]).fillna("")
    levels = reading.levels or _levels(root, names, notes)
    if len(levels) > names.shape[1]:
        raise InputError(
            f"{root}: levels names {len(levels)} levels of folders, but there are {names.shape[1]}"
        )
    rows = pd.DataFrame({"image": kept, "split": [splits[image] for image in kept]})
    if rows.split.any() and len(outside := rows.image[rows.split == ""]):
        raise InputError(
            f"{root} has folders for a split, but {len(outside):,} images lie outside them, such as "
            f"{outside.iloc[0]}. Move them in, or give a folder that holds only one arrangement."
        )
    return rows.assign(**{level: names[depth] for depth, level in enumerate(levels) if level != "ignore"})
