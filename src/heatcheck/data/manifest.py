"""The manifest: one row per image, with the same columns whatever the source."""

import json
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck.data.tabular import read_table
from heatcheck.errors import InputError

COLUMNS = (
    "image", "label", "patient_id", "group", "split", "lung_mask", "lesion_mask", "boxes", "polygon",
    "origin", "view", "device",
)  # fmt: skip
MASK_COLUMNS = ("lung_mask", "lesion_mask")
FILE_COLUMNS = ("image", *MASK_COLUMNS)
SPLITS = ("train", "validation", "test")
_SPLIT_NAMES = {"": "", "training": "train", "val": "validation", "valid": "validation", "testing": "test"}
NOTHING = ("na", "n/a", "#n/a", "nan", "none", "null", "unknown", "-", "?")


def complete(rows: pd.DataFrame | Iterable[dict]) -> pd.DataFrame:
    """Give rows all of `COLUMNS` as text, in an order that does not depend on the file system."""
    frame = pd.DataFrame(rows).reindex(columns=list(COLUMNS)).astype(object).fillna("").astype(str)
    return frame.sort_values("image", ignore_index=True)


def _refuse(table: Path, cells: pd.Series, problem: str) -> None:
    if len(cells):
        lines = [f"{table}, line {line}: {problem.format(repr(cell))}" for line, cell in cells.items()]
        raise InputError("\n".join(lines[:20] + [f"and {len(lines) - 20} more"] * (len(lines) > 20)))


def _resolve(cells: pd.Series, table: Path) -> pd.Series:
    return cells.map(lambda cell: cell and os.path.normpath(table.parent / cell.replace("\\", "/")))


def boxes_by(table: Path, key: str) -> pd.Series:
    """JSON lists of [x, y, width, height] in pixels, by the column `key`. Rows with no box are skipped."""
    sides = ["x", "y", "width", "height"]
    rows = read_table(table, [key, *sides])
    rows = rows[(rows[sides] != "").any(axis=1)]
    numbers = rows[sides].apply(lambda side: pd.to_numeric(side.str.replace(",", "."), errors="coerce"))
    wrong = ~np.isfinite(numbers.astype(float)).all(axis=1) | (numbers[["width", "height"]] <= 0).any(axis=1)
    _refuse(table, rows[key][wrong], "the box of {} needs four numbers and a positive size")
    grouped = numbers.groupby(_resolve(rows[key], table) if key == "image" else rows[key])
    return pd.Series({name: json.dumps(boxes.to_numpy().tolist()) for name, boxes in grouped}, dtype=str)


def _polygon(cell: str) -> str | None:
    """Points written as "x y x y", "x,y x,y" or JSON, as a JSON list of [x, y]; None if they are not."""
    try:
        numbers = np.array(re.sub(r"[\[\](),;]", " ", cell).split(), float).reshape(-1, 2)
    except ValueError:
        return None
    return json.dumps(numbers.tolist()) if len(numbers) >= 3 and np.isfinite(numbers).all() else None


def from_table(table: Path) -> pd.DataFrame:
    """A user's table, whose paths are relative to its folder, with the `lesion_boxes.csv` beside it."""
    rows = read_table(table, ["image", "label"])
    rows = rows[rows.columns.intersection(COLUMNS).drop("boxes", errors="ignore")]
    rows = rows.reindex(columns=list(COLUMNS), fill_value="")
    for column in set(COLUMNS) - {"image", "label"}:
        rows[column] = rows[column].mask(rows[column].str.casefold().isin(NOTHING), "")
    _refuse(table, rows.label[rows.image == ""], "no image is named")
    _refuse(table, rows.image[rows.label == ""], "{} has no label")
    for column in FILE_COLUMNS:
        rows[column] = _resolve(rows[column], table)
    _refuse(table, rows.image[rows.image.duplicated()], "{} is listed a second time")
    rows["split"] = rows.split.str.casefold().replace(_SPLIT_NAMES)
    if (rows.split != "").any():
        _refuse(table, rows.split[~rows.split.isin(SPLITS)], "split is {}, not train, validation or test")
    polygons = rows.polygon.map(lambda cell: cell and _polygon(cell))
    _refuse(table, rows.image[polygons.isna()], "the polygon of {} needs three or more points, each x and y")
    rows["polygon"] = polygons
    if (boxes := table.with_name("lesion_boxes.csv")).exists():
        rows["boxes"] = rows.image.map(boxes_by(boxes, "image"))
    return complete(rows)


def _plain(label: str) -> str:
    return re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", label)).casefold().strip(" .")


def respelt(found: pd.Series, labels: Sequence[str]) -> pd.Series:
    """Each label as `labels` spells it, whatever its case, spacing or full stop; NaN for any other."""
    spelling = {_plain(label): label for label in labels}
    return found.map({one: one if one in labels else spelling.get(_plain(one)) for one in set(found)})


def select(manifest: pd.DataFrame, labels: Sequence[str], limit: int | None, seed: int) -> pd.DataFrame:
    """The rows with one of `labels`, cut to about `limit` in the same proportions."""
    kept = manifest.assign(label=respelt(manifest.label, labels)).dropna(subset="label")
    if missing := [label for label in labels if label not in set(kept.label)]:
        found = ", ".join(map(repr, manifest.label.value_counts().index[:12])) or "none"
        raise InputError(f"No image is labelled {missing[0]!r}. The labels found are: {found}")
    if limit and limit < len(kept):
        kept = kept.groupby("label").sample(frac=limit / len(kept), random_state=seed).sort_index()
    return kept.reset_index(drop=True)
