"""Boxes and polygons in a table's cells, as the JSON that the manifest keeps."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck.data.refusals import refuse

_BY_SIZE = (["x", "y", "width", "height"], ["x", "y", "w", "h"])
_BY_CORNERS = (
    ["xmin", "ymin", "xmax", "ymax"],
    ["x_min", "y_min", "x_max", "y_max"],
    ["x1", "y1", "x2", "y2"],
)


def box_columns(cells: pd.DataFrame) -> list[str]:
    return next((names for names in (*_BY_SIZE, *_BY_CORNERS) if set(names) <= set(cells)), [])


def _check_separators(table: Path, cells: pd.Series) -> None:
    """1,200 is a fraction only if other cells have a decimal comma, and then 1.200 may not be one."""
    grouped = cells.str.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}")
    mark = "." if cells[~grouped].str.contains(",").any() else ","
    doubtful = cells[grouped & cells.str.contains(mark, regex=False)].droplevel(1)
    refuse(table, doubtful, "{} could be thousands or a fraction; write it without a separator")


def boxes_of(table: Path, cells: pd.DataFrame, keys: pd.Series) -> pd.Series:
    """JSON lists of [x, y, width, height] in pixels, by each row's key. Rows with no box are skipped."""
    sides = box_columns(cells)
    cells = cells[sides][~cells[sides].isin(["", "NA", "NaN", "nan"]).all(axis=1)]
    _check_separators(table, cells.stack().astype(str))
    numbers = pd.DataFrame(
        {side: pd.to_numeric(cells[side].str.replace(",", "."), errors="coerce") for side in sides}
    )
    if sides in _BY_CORNERS:
        numbers[sides[2:]] -= numbers[sides[:2]].to_numpy()
    wrong = ~np.isfinite(numbers.astype(float)).all(axis=1) | (numbers[sides[2:]] <= 0).any(axis=1)
    keys = keys[cells.index]
    refuse(table, keys[wrong], "the box of {} needs four numbers and a positive size")
    grouped = numbers.groupby(keys)
    return pd.Series({name: json.dumps(boxes.to_numpy().tolist()) for name, boxes in grouped}, dtype=str)


def _polygon(cell: str) -> str | None:
    try:
        numbers = np.array(re.sub(r"[\[\](),;]", " ", cell).split(), float).reshape(-1, 2)
    except ValueError:
        return None
    return json.dumps(numbers.tolist()) if len(numbers) >= 3 and np.isfinite(numbers).all() else None


def polygons_of(table: Path, cells: pd.Series, images: pd.Series) -> pd.Series:
    """Points written as "x y x y", "x,y x,y" or JSON, as JSON lists of [x, y]."""
    polygons = cells.map(lambda cell: cell and _polygon(cell))
    refuse(table, images[polygons.isna()], "the polygon of {} needs three or more points, each x and y")
    return polygons
