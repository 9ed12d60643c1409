"""Opening every file of a manifest once, before anything depends on it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heatcheck.data.images import Header, read_header, read_mask, read_pixels, shown
from heatcheck.data.manifest import MASK_COLUMNS, NOTHING
from heatcheck.data.thumbnails import Thumbnails, thumbnail
from heatcheck.errors import InputError
from heatcheck.parallel import each
from heatcheck.terminal import say

_FACTS = ["height", "width", "digest", "color"]


class _Opened(NamedTuple):
    problems: list[str]
    facts: tuple | None = None
    thumbnail: np.ndarray | None = None


def _has_color(pixels: np.ndarray) -> bool:
    """Whether a hundredth of the picture is coloured, which a JPEG's noise or a small label is not."""
    return pixels.ndim == 3 and bool(np.mean(np.ptp(pixels[::4, ::4], axis=2) > 0.08) > 0.01)


def _open(row: Any) -> _Opened:
    problems = []
    try:
        pixels, header = read_pixels(Path(row.image)), read_header(Path(row.image))
    except InputError as error:
        problems.append(str(error))
    for mask in filter(None, (getattr(row, column) for column in MASK_COLUMNS)):
        try:
            read_mask(mask)
        except InputError as error:
            problems.append(str(error))
    if problems:
        return _Opened(problems)
    image = shown(pixels, color=False)
    digest = hashlib.sha256(image.tobytes()).hexdigest()[:24]
    return _Opened([], (*image.shape, digest, _has_color(pixels), *header), thumbnail(image))


def _header_patients(ids: pd.Series) -> pd.Series:
    """Without what an anonymiser writes in place of an id: a stock word, or one value for most files."""
    ids = ids.mask(ids.str.casefold().isin([*NOTHING, "anonymous", "anonymized", "anonymised", "anon"]), "")
    counts = ids[ids != ""].value_counts()
    if counts.sum() > 1 and counts.iloc[0] > counts.sum() / 2:
        say(f"{counts.iloc[0]:,} of {counts.sum():,} DICOM files share one patient id, so it is not used.")
        return ids.replace(counts.index[0], "")
    return ids


def inspect(
    manifest: pd.DataFrame, threads: int, path: Path | None = None
) -> tuple[pd.DataFrame, Thumbnails]:
    """The manifest with what each file holds and says, and the thumbnails that find copies, kept at `path`.

    A DICOM header gives the patient, view and device where the manifest has none. Raises one `InputError`
    that lists every file that cannot be read.
    """
    problems: list[str] = []
    facts = []

    def opened() -> Iterator[np.ndarray]:
        for one in each(_open, list(manifest.itertuples()), threads, "checking files"):
            problems.extend(one.problems)
            facts.append(one.facts)
            if one.thumbnail is not None:
                yield one.thumbnail

    thumbnails = Thumbnails.of(opened(), path)
    if problems:
        raise InputError("\n  ".join([f"{len(problems)} of the files cannot be read:", *problems]))
    found = pd.DataFrame(facts, index=manifest.index, columns=[*_FACTS, *Header._fields])
    found["patient_id"] = _header_patients(found.patient_id.where(manifest.patient_id == "", ""))
    for column in found.columns.intersection(manifest.columns):
        found[column] = manifest[column].where(manifest[column] != "", found[column])
    return manifest.assign(**found), thumbnails
