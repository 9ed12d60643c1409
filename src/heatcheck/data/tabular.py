"""Reading a table of text as people save it."""

import csv
import io
import re
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from heatcheck.errors import InputError

MAX_BYTES = 500_000_000
_HEADER_WITHIN = 30


def _column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def _find_header(lines: list[str], required: Collection[str]) -> tuple[int, str] | None:
    """The index of the first line that names the required columns, and the separator with which it does."""
    for index, line in enumerate(lines[:_HEADER_WITHIN]):
        for separator in ",;\t|":
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if set(required) <= set(map(_column_name, cells)):
                return index, separator
    return None


def read_table(path: Path, required: Collection[str]) -> pd.DataFrame:
    """Cells as stripped text, under lower-case column names, indexed by line number.

    The separator may be a comma, semicolon, tab or bar. Blank rows and lines above the header are skipped.
    """
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: a table may be {MAX_BYTES // 10**6} MB at most")
        lines = io.StringIO(path.read_text(encoding="utf-8-sig")).readlines()
        if not (found := _find_header(lines, required)):
            raise InputError(f"{path}: no header row with the columns {', '.join(required)}")
        start, separator = found
        reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
        header = [_column_name(cell) for cell in next(reader)]
        rows = {}
        for row in reader:
            rows[start + reader.line_num] = [cell.strip() for cell in row]
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None

    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{path}: two columns are named {name!r}")
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than the header has columns")
    kept = {
        line: (row + [""] * len(header))[: len(header)]
        for line, row in rows.items()
        if any(row) and _column_name(separator.join(row)) != separator.join(header).replace("\t", "_")
    }
    return pd.DataFrame(list(kept.values()), index=list(kept), columns=header, dtype=str)
