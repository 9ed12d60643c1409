"""Opening a user's data, and telling them what is there."""

import csv
import os
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from heatcheck.data.inspection import inspect
from heatcheck.data.listing import Listing, list_images
from heatcheck.data.refusals import listed
from heatcheck.data.thumbnails import Thumbnails
from heatcheck.errors import InputError
from heatcheck.study.base import validate
from heatcheck.study.reading import Reading

WORKERS = min(4, os.cpu_count() or 1)
_LISTS = ("levels", "origins")
_COUNTED = {"lung_mask": "Lung masks", "lesion_mask": "Lesion masks", "boxes": "Boxes", "polygon": "Outlines"}


class Survey(NamedTuple):
    """`reading` leaves out the rows without an image, if there are any."""

    path: Path
    reading: Reading
    listing: Listing
    rows: pd.DataFrame
    thumbnails: Thumbnails


def reading_of(options: list[str]) -> Reading:
    """From the command line's KEY=VALUE, where `columns.label` is a key and commas divide a list."""
    values: dict[str, Any] = {}
    for option in options:
        key, _, value = option.partition("=")
        if not value or key == "columns":
            raise InputError(
                f"--read takes KEY=VALUE, such as finding=Mass or columns.label=Grade; got {option!r}"
            )
        if key.startswith("columns."):
            values.setdefault("columns", {})[key.removeprefix("columns.")] = value
        else:
            values[key] = next(csv.reader([value], skipinitialspace=True)) if key in _LISTS else value
    if "images" in values:
        values["images"] = str(Path(values["images"]).expanduser().absolute())
    return validate(Reading, values, "--read")


def counts(rows: pd.DataFrame) -> pd.DataFrame:
    """A row for each class, and a column for whatever some image has."""
    has = {"Images": rows.image != ""} | {title: rows[name] != "" for name, title in _COUNTED.items()}
    has |= {name.capitalize(): rows.split == name for name in ("train", "validation", "test")}
    table = pd.DataFrame(has).groupby(rows.label).sum()
    patients = rows.patient_id.str.casefold().replace("", None).groupby(rows.label).nunique()
    table.insert(1, "Patients", patients)
    return table.loc[:, table.any()].rename_axis("Class").reset_index()


def _check_classes(path: Path, labels: pd.Series) -> None:
    sizes = labels.value_counts()
    if len(sizes) < 2:
        raise InputError(f"{path}: every image is labelled {sizes.index[0]!r}, and two classes are needed")
    if len(sizes) > 10 and sizes.median() < 3:
        raise InputError(
            f"{path}: {len(labels):,} images have {len(sizes):,} labels "
            f"({', '.join(listed(list(sizes.index), 4))}), which look like ids or measurements. Name the "
            "classes with --read columns.label=HEADER for a table, or --read levels=patient_id,label for "
            "folders."
        )


def _print(found: Survey) -> None:
    rows, listing = found.rows, found.listing
    print(f"{found.path}: {len(rows):,} images in {rows.label.nunique()} classes\n")
    print(counts(rows).to_string(index=False), end="\n\n")
    unknown = (rows.patient_id == "").sum()
    notes = [*listing.notes, *[f"{unknown:,} images have no patient id."] * bool(unknown)]
    if rows.burnt_in.any():
        notes.append(f"{rows.burnt_in.sum():,} headers declare burnt-in text; pages withhold those images.")
    for title, lines in (
        ("Rows without an image", listing.absent),
        ("Images without a row", listing.unlisted),
    ):
        if lines:
            notes.append("\n  ".join([f"{title} ({len(lines):,}), which are left out:", *listed(lines)]))
    for note in notes:
        print(note, flush=True)


def survey(path: Path, reading: Reading) -> Survey:
    """List the images, open each, and print what was found."""
    listing = list_images(path, lenient := reading.model_copy(update={"missing": "skip"}))
    _check_classes(path, listing.rows.label)
    rows, thumbnails = inspect(listing.rows, WORKERS)
    found = Survey(
        path, lenient if listing.absent else reading, listing, rows.reset_index(names="id"), thumbnails
    )
    _print(found)
    return found
