"""The manifest: one row per image, with the same columns whatever the source."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from heatcheck.data.columns import read_columns
from heatcheck.data.folders import from_folders, split_name
from heatcheck.data.labels import classes_of, finding_columns, respelt
from heatcheck.data.locating import Locator
from heatcheck.data.masks import kind_of
from heatcheck.data.outlines import box_columns, boxes_of, polygons_of
from heatcheck.data.refusals import refuse
from heatcheck.data.tabular import read_table
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading

COLUMNS = (
    "image", "label", "patient_id", "group", "split", "lung_mask", "lesion_mask", "boxes", "polygon",
    "origin", "view", "device",
)  # fmt: skip
MASK_COLUMNS = ("lung_mask", "lesion_mask")
FILE_COLUMNS = ("image", *MASK_COLUMNS)
SPLITS = ("train", "validation", "test")
NOTHING = ("na", "n/a", "#n/a", "nan", "none", "null", "unknown", "-", "?")
BOXES_TABLE = "lesion_boxes.csv"
_BOX = ["x", "y", "width", "height"]


def complete(rows: pd.DataFrame | Iterable[dict]) -> pd.DataFrame:
    """Give rows all of `COLUMNS` as text, in an order that does not depend on the file system."""
    frame = pd.DataFrame(rows).reindex(columns=list(COLUMNS)).astype(object).fillna("").astype(str)
    return frame.sort_values("image", ignore_index=True)


def boxes_by(table: Path, key: str) -> pd.Series:
    """JSON lists of [x, y, width, height] in pixels, by the column `key`. Rows with no box are skipped."""
    cells = read_table(table, [key, *_BOX])
    return boxes_of(table, cells, cells[key])


def _folder_labels(images: pd.Series, folder: Path, reading: Reading) -> pd.Series | None:
    """For a table that only adds patients or the like to images in class folders."""
    try:
        return images.map(from_folders(folder, images.unique(), reading, []).set_index("image").label).fillna(
            ""
        )
    except InputError:
        return None


def _one_row_each(table: Path, rows: pd.DataFrame) -> pd.DataFrame:
    """Join the rows of one image, as a table has them for its findings or boxes."""
    if not rows.image.duplicated().any():
        return rows
    first = rows.mask(rows == "").groupby(rows.image.to_numpy()).transform("first").fillna("")
    for column in rows:
        differs = (rows[column] != "") & (rows[column] != first[column])
        refuse(table, rows.image[differs], f"{{}} is listed a second time, with another {column}")
    return first[~rows.image.duplicated()]


def table_rows(table: Path, reading: Reading, notes: list[str]) -> pd.DataFrame:
    """A user's table by line number, with the boxes beside it. A row that is left out has the label ""."""
    cells, roles = read_columns(table, reading)
    if renamed := [f"{name!r} is {role}" for role, name in roles.items() if name != role]:
        notes.append(f"Columns: {', '.join(renamed)}.")
    rows = pd.DataFrame({role: cells[name] for role, name in roles.items()})
    rows = rows.reindex(columns=[*COLUMNS, "mask"], fill_value="").astype(str)
    for column in set(rows) - {"image", "label"}:
        rows[column] = rows[column].mask(rows[column].str.casefold().isin(NOTHING), "")
    refuse(table, rows.label[rows.image == ""], "no image is named")

    folder = table.parent / Path(reading.images or "").expanduser()
    if not folder.is_dir():
        raise InputError(f"{table}: images: {folder} is not a folder")
    locate = Locator(table, folder)
    rows["image"] = locate(rows.image)
    locate_mask = Locator(table, table.parent) if reading.images else locate
    for column in (*MASK_COLUMNS, "mask"):
        rows[column] = locate_mask(rows[column], is_mask=True)
    if (unnamed := rows.pop("mask")).any():
        column = f"{kind_of(list(unnamed[unnamed != '']), reading, notes)}_mask"
        rows[column] = rows[column].where(rows[column] != "", unnamed)

    others = cells.drop(columns=[*roles.values(), *box_columns(cells)])
    labels = rows.label if "label" in roles else None
    if labels is None and not finding_columns(others):
        labels = _folder_labels(rows.image, folder, reading)
        notes.append(f"{table.name} has no label column, so the folders are the classes.")
    rows["label"] = classes_of(table, rows.image, labels, others, reading, notes)

    if rows.split.any():
        splits = rows.split.map(split_name)
        refuse(table, rows.split[splits == ""], "split is {}, not train, validation or test")
        rows["split"] = splits
    rows["polygon"] = polygons_of(table, rows.polygon, rows.image)
    if box_columns(cells):
        rows["boxes"] = rows.image.map(boxes_of(table, cells, rows.image))
    elif (beside := table.with_name(BOXES_TABLE)).exists():
        boxes = read_table(beside, ["image", *_BOX])
        rows["boxes"] = rows.image.map(boxes_of(beside, boxes, Locator(beside, folder)(boxes.image)))
    return _one_row_each(table, rows.astype(object).fillna(""))


def from_table(table: Path, reading: Reading | None = None) -> pd.DataFrame:
    """The manifest of a user's table alone; `listing.list_images` also looks at the files around it."""
    rows = table_rows(table, reading or Reading(), [])
    return complete(rows[rows.label != ""])


def select(manifest: pd.DataFrame, labels: Sequence[str], limit: int | None, seed: int) -> pd.DataFrame:
    """The rows with one of `labels`, cut to about `limit` in the same proportions."""
    kept = manifest.assign(label=respelt(manifest.label, labels)).dropna(subset="label")
    if missing := [label for label in labels if label not in set(kept.label)]:
        found = ", ".join(map(repr, manifest.label.value_counts().index[:12])) or "none"
        raise InputError(f"No image is labelled {missing[0]!r}. The labels found are: {found}")
    if limit and limit < len(kept):
        kept = kept.groupby("label").sample(frac=limit / len(kept), random_state=seed).sort_index()
    return kept.reset_index(drop=True)
