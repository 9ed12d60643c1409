"""The images, labels and masks that the command is given."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from heatcheck.data.manifest import complete, from_table
from heatcheck.data.scanning import scan
from heatcheck.data.tabular import TABLES
from heatcheck.errors import InputError
from heatcheck.terminal import say


def _in_folder(folder: Path, skip: Sequence[Path]) -> list[str]:
    found = scan(folder, skip)
    if found.masks:
        say(f"Skipping {len(found.masks)} files in {folder} whose names say that they are masks.")
    if not found.images:
        raise InputError(f"{folder} holds no PNG, JPEG, TIFF, BMP or DICOM image.")
    return found.images


def collect(paths: Sequence[Path], labels: str | None, skip: Sequence[Path]) -> pd.DataFrame:
    """A manifest of files, folders and tables. `labels` is "folders" or the path of a table."""
    parts = []
    for path in (path.resolve() for path in paths):
        if path.suffix.lower() in TABLES:
            parts.append(from_table(path))
        else:
            parts.append(
                complete({"image": str(one)} for one in (_in_folder(path, skip) if path.is_dir() else [path]))
            )
    rows = complete(pd.concat(parts).drop_duplicates("image"))
    if rows.empty:
        raise InputError(f"{paths[0]} lists no images.")
    if labels == "folders":
        folders = [Path(image).parent for image in rows.image]
        return rows.assign(
            label=[(one.parent if one.name.lower() == "images" else one).name for one in folders]
        )
    if labels:
        table = from_table(Path(labels).resolve())
        if len(missing := rows.image[~rows.image.isin(table.image)]):
            raise InputError(
                f"{labels} has no row for {len(missing)} of the images, such as {missing.iloc[0]}. "
                "Its paths start from its own folder."
            )
        return table[table.image.isin(rows.image)].reset_index(drop=True)
    return rows


def class_index(name: str, classes: Sequence[str]) -> int:
    """A class by its name in any letter case, or else by its index."""
    known = [one.casefold() for one in classes]
    if name.casefold() in known:
        return known.index(name.casefold())
    if name.isdecimal() and int(name) < len(classes):
        return int(name)
    shown = ", ".join(classes[:12]) + ", ..." * (len(classes) > 12)
    raise InputError(
        f"{name!r} is not one of the model's classes: {shown}. Name them, in order, with --classes."
    )


def file_stems(images: pd.Series) -> list[str]:
    """A distinct, harmless name for each image's outputs: its row, then its own name."""
    stems = [re.sub(r"[^\w.-]+", "_", Path(image).stem)[:60] for image in images]
    return [f"{row + 1:0{len(str(len(stems)))}}_{stem}" for row, stem in enumerate(stems)]
