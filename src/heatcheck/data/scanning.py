"""Finding the image files under a folder, and telling masks from images by their names."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from heatcheck.data.images import SUFFIXES, is_dicom

MASK_WORDS = frozenset({"mask", "masks", "lungmask", "seg", "segmentation", "segmentations", "gt"})
_MASK_FOLDERS = (
    "ground truth",
    "groundtruth",
    "annotations",
    "labels",
    "manualmask",
    "leftmask",
    "rightmask",
)
_CLUTTER = (".", "~$", "__MACOSX", "@eaDir", "$RECYCLE.BIN")
_OTHER_PICTURES = (
    ".gif",
    ".webp",
    ".heic",
    ".jp2",
    ".pgm",
    ".nii",
    ".nii.gz",
    ".nrrd",
    ".mha",
    ".mhd",
    ".svs",
)


class Scan(NamedTuple):
    """`unreadable` are pictures in formats that are not read."""

    images: list[str]
    masks: list[str]
    unreadable: list[str]


def is_clutter(name: str) -> bool:
    return name.startswith(_CLUTTER)


def words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name.casefold())


def stem(path: str) -> str:
    """A file's name without an image suffix. DICOM files often have none, and dots in their names."""
    name = path.rpartition(os.sep)[2]
    start, dot, end = name.rpartition(".")
    return start if (dot + end).lower() in SUFFIXES else name


def is_mask_folder(name: str) -> bool:
    """`lung_masks` or `GT`, but not `images and masks` or `Dataset_with_GT`."""
    found = set(words(name))
    is_named = bool(found & MASK_WORDS) and not found & {"and", "with", "without", "no", "images", "dataset"}
    return is_named or " ".join(words(name)) in _MASK_FOLDERS


def _is_mask_file(path: str) -> bool:
    """`7_mask`, `7_mask_2` or `mask_7`. The short words count only last: `seg_4` may be a liver segment."""
    found = words(stem(path))
    return bool({"mask", "masks"} & set(found) or (len(found) > 1 and found[-1] in MASK_WORDS))


def _is_ours(names: Iterable[str]) -> bool:
    """Whether a folder holds heatcheck's results, which people put beside their data."""
    return bool({".snakemake", "findings.csv", "ranking.csv"} & set(names))


def scan(folder: Path, skip: Sequence[Path] = (), masks: bool = False) -> Scan:
    """The files at any depth, without hidden ones and what lies under `skip`. With `masks`, all are masks."""
    found, seen = Scan([], [], []), {path.resolve() for path in skip}
    for place, folders, files in os.walk(folder, followlinks=True):
        here = Path(place)
        if here != folder and (here.resolve() in seen or _is_ours([*folders, *files])):
            folders.clear()
            continue
        seen.add(here.resolve())
        folders[:] = sorted(name for name in folders if not is_clutter(name))
        among_masks = masks or any(map(is_mask_folder, here.relative_to(folder).parts))
        for name in sorted(name for name in files if not is_clutter(name) and name != "DICOMDIR"):
            path = f"{here}{os.sep}{name}"
            if name.lower().endswith(_OTHER_PICTURES):
                found.unreadable.append(path)
            elif stem(path) != name or (Path(path).is_file() and is_dicom(Path(path))):
                (found.masks if among_masks or _is_mask_file(path) else found.images).append(path)
    return found
