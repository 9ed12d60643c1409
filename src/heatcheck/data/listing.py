"""A user's folder or table as a manifest, with a note on whatever was assumed or left out."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from heatcheck.data.columns import read_columns
from heatcheck.data.folders import folders_of, from_folders, split_name
from heatcheck.data.labels import classes_of, respelt
from heatcheck.data.manifest import BOXES_TABLE, MASK_COLUMNS, complete, table_rows
from heatcheck.data.masks import pair_masks
from heatcheck.data.refusals import answer, listed, refuse
from heatcheck.data.scanning import Scan, is_clutter, is_mask_folder, scan
from heatcheck.data.tabular import TABLES, NoHeaderError
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading


class Listing(NamedTuple):
    """`absent` describes the rows without an image, and `unlisted` are the images without a row."""

    rows: pd.DataFrame
    notes: list[str]
    absent: list[str]
    unlisted: list[str]


def _lists_images(table: Path, reading: Reading) -> bool:
    try:
        read_columns(table, reading)
    except NoHeaderError:
        return False
    return table.name not in (BOXES_TABLE, "findings.csv")


def _tables_in(folder: Path, reading: Reading, notes: list[str]) -> list[Path]:
    """A folder's manifest, its only table of images, or its tables for training and test."""
    files = sorted(p for p in folder.iterdir() if p.suffix.lower() in TABLES and not is_clutter(p.name))
    if named := [path for path in files if path.stem.lower() == "manifest"]:
        return named[:1]
    tables = [path for path in files if _lists_images(path, reading)]
    if len(tables) > 1 and not all(split_name(path.stem) for path in tables):
        tables = []
    if unused := [path.name for path in files if path not in tables]:
        notes.append(
            f"Not read: {', '.join(listed(unused, 6))}. To use a table, give it in place of the folder."
        )
    return tables


def _around(images: pd.Series, top: Path) -> tuple[Path, Scan]:
    """The files in the folder that holds all `images`, and in mask folders beside it, up to `top`."""
    inner = Path(os.path.commonpath([str(Path(image).parent) for image in images]))
    # Images that lie all over the disk have no folder of their own to look through.
    found = scan(inner) if inner not in top.parents else Scan([], [], [])
    for parent in (parent for parent in inner.parents if parent.is_relative_to(top)):
        for beside in sorted(parent.iterdir()):
            if is_mask_folder(beside.name) and not inner.is_relative_to(beside):
                found.masks.extend(scan(beside, masks=True).masks)
    return (top if inner.is_relative_to(top) else inner), found


def _from_tables(tables: list[Path], reading: Reading, notes: list[str]) -> Listing:
    parts, absent = [], []
    for table in tables:
        rows = table_rows(table, reading, notes)
        lost = ~rows.image.map(os.path.isfile).astype(bool)
        if lost.all():
            cause = f"names no file that exists, such as {rows.image.iloc[0]}" if len(rows) else "has no rows"
            raise InputError(f"{table} {cause}. If the images lie elsewhere, {answer('images', 'FOLDER')}.")
        wanted = rows.image[lost & (rows.label != "")]
        if reading.missing == "refuse":
            refuse(
                table, wanted, "{} does not exist", f"To leave such rows out, {answer('missing', 'skip')}."
            )
        absent += [f"{table.name}, line {line}: {image}" for line, image in wanted.items()]
        if len(tables) > 1:
            rows["split"] = rows.split.replace("", split_name(table.stem))
        parts.append(rows[~lost])
    rows = pd.concat(parts, ignore_index=True)
    if len(twice := rows.image[rows.image.duplicated()]):
        raise InputError(f"{twice.iloc[0]} is listed in two of {', '.join(map(str, tables))}")
    root, found = _around(rows.image, tables[0].parent)
    if not rows[list(MASK_COLUMNS)].any(axis=None):
        masks = sorted(set(found.masks) - set(rows.image))
        rows = rows.assign(**pair_masks(rows.image, masks, root, reading, notes))
    if not rows.split.any():
        folders = rows.image.map(lambda image: folders_of(image, root))
        splits = folders.map(lambda names: next(filter(None, map(split_name, names)), ""))
        rows["split"] = splits if splits.all() and splits.nunique() > 1 else ""
    known = set(rows[["image", *MASK_COLUMNS]].to_numpy().ravel())
    return Listing(rows, notes, absent, [image for image in found.images if image not in known])


def _from_folder(folder: Path, reading: Reading, notes: list[str]) -> Listing:
    found = scan(folder)
    if others := found.unreadable:
        notes.append(f"{len(others):,} pictures are in a format that is not read, such as {others[0]}.")
    try:
        if not found.images:
            raise InputError(f"{folder} holds no PNG, JPEG, TIFF, BMP or DICOM image")
        rows = from_folders(folder, found.images, reading, notes)
    except InputError as error:
        raise InputError("\n".join([str(error), *notes])) from None
    rows["label"] = classes_of(folder, rows.image, rows.label, rows[[]], reading, notes)
    return Listing(rows.assign(**pair_masks(rows.image, found.masks, folder, reading, notes)), notes, [], [])


def _patients(images: pd.Series, root: Path, pattern: str, notes: list[str]) -> pd.Series:
    matches = [re.search(pattern, Path(os.path.relpath(image, root)).as_posix()) for image in images]
    found = pd.Series(
        [match[min(1, match.re.groups)] or "" if match else "" for match in matches], images.index
    )
    if not found.any():
        raise InputError(f"patients: {pattern} matches no file's path, such as {images.iloc[0]}")
    notes.append(f"{(found != '').sum():,} of {len(found):,} paths name a patient.")
    return found


def _of_origins(rows: pd.DataFrame, origins: list[str], path: Path) -> pd.DataFrame:
    found = respelt(rows.origin, origins)
    for origin in set(origins) - set(found):
        known = ", ".join(listed(sorted(set(rows.origin)))) or "none"
        raise InputError(f"{path}: no image has the origin {origin!r}. The origins found are: {known}")
    return rows[found.notna()]


def list_images(path: Path, reading: Reading | None = None) -> Listing:
    """Read a table, a folder with one, or a folder of classes. No file is written to."""
    reading, path = reading or Reading(), Path(os.path.normpath(path.absolute()))
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.suffix.lower() in (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar") and path.is_file():
        raise InputError(f"{path} is an archive: unpack it and give the folder")
    notes: list[str] = []
    tables = _tables_in(path, reading, notes) if path.is_dir() else [path]
    if path.is_dir() and tables:
        notes.append(f"Read from {' and '.join(table.name for table in tables)}.")
    found = _from_tables(tables, reading, notes) if tables else _from_folder(path, reading, notes)
    rows = complete(found.rows[found.rows.label != ""])
    if rows.empty:
        raise InputError(" ".join([f"{path}: no labelled image is left.", *notes]))
    if reading.patients:
        named = _patients(rows.image, path if path.is_dir() else path.parent, reading.patients, notes)
        rows["patient_id"] = rows.patient_id.where(rows.patient_id != "", named)
    if reading.origins:
        rows = _of_origins(rows, reading.origins, path).reset_index(drop=True)
    return found._replace(rows=rows, notes=list(dict.fromkeys(notes)))
