"""Reading a table of text as people save it: CSV, TSV or an Excel workbook."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from heatcheck.data.refusals import answer
from heatcheck.errors import InputError

MAX_BYTES = 500_000_000
WORKBOOKS = (".xlsx", ".xlsm")
TABLES = (".csv", ".tsv", *WORKBOOKS)
_HEADER_WITHIN = 30
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f"))

Rows = dict[int, list[str]]
# How well a row's cells fit the header that is sought; 0 if they cannot be it.
Fit = Callable[[list[str]], float]


class NoHeaderError(InputError):
    """The file is not the table that is sought."""


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", _cleaned(cell)).casefold())


def _cleaned(cell: str) -> str:
    """Without padding, or the ="007" with which people stop Excel from dropping zeros."""
    cell = (cell if cell.isascii() else cell.translate(_INVISIBLE)).strip()
    return cell[2:-1] if cell.startswith('="') and cell.endswith('"') else cell


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path}: a table may be {MAX_BYTES // 10**6} MB at most")


def _best(rows: Iterable[list[str]], fit: Fit) -> tuple[float, int]:
    """The fit and the index of the first row that fits best."""
    fits = [fit([column_name(cell) for cell in row]) for row in rows] or [0]
    return max(fits), fits.index(max(fits))


def _text_rows(path: Path, fit: Fit) -> Rows:
    lines = io.StringIO(path.read_text(encoding="utf-8-sig").rstrip("\x1a\0")).readlines()

    def split(some: list[str], separator: str) -> Any:
        return csv.reader(some, delimiter=separator, skipinitialspace=True)

    found = {
        separator: _best((next(split([line], separator), []) for line in lines[:_HEADER_WITHIN]), fit)
        for separator in ",;\t|"
    }
    separator = max(found, key=lambda one: found[one][0])
    score, start = found[separator]
    reader = split(lines[start:] if score else [], separator)
    return {start + reader.line_num: row for row in reader}  # noqa: B035 - the reader counts as it goes


def _displayed(cell: Any) -> str:
    """A cell as Excel shows it where that matters: 7 in the format 000 is "007", and 1.0 is "1"."""
    value = cell.value
    if type(value) in (int, float) and value == int(value):
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)


def _workbook_rows(path: Path, fit: Fit, sheet: str | None) -> Rows:
    import openpyxl

    with zipfile.ZipFile(path) as archive:
        _check_size(path, sum(member.file_size for member in archive.infolist()))
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and extensions, which are not read
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        if sheet and sheet not in book.sheetnames:
            raise InputError(f"{path} has no sheet {sheet!r}; it has: {', '.join(book.sheetnames)}")
        starts: dict[str, int] = {}
        for one in [book[sheet]] if sheet else book.worksheets:
            one.reset_dimensions()  # some programs store a wrong extent
            top = one.iter_rows(max_row=_HEADER_WITHIN)
            score, start = _best(([_displayed(cell) for cell in row] for row in top), fit)
            starts |= {one.title: start + 1} if score else {}
        if len(starts) > 1:
            raise InputError(f"{path}: the sheets {', '.join(starts)} all fit; {answer('sheet', 'NAME')}")
        return {
            line: [_displayed(cell) for cell in row]
            for title, start in starts.items()
            for line, row in enumerate(book[title].iter_rows(min_row=start), start)
        }


def _rows(path: Path, fit: Fit, sheet: str | None) -> Rows:
    """The rows from the header on, by line number."""
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise InputError(f"{path}: save it as .xlsx or as 'CSV UTF-8'")
    try:
        _check_size(path, path.stat().st_size)
        return _workbook_rows(path, fit, sheet) if path.suffix.lower() in WORKBOOKS else _text_rows(path, fit)
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as 'CSV UTF-8'") from None
    except (zipfile.BadZipFile, KeyError, SyntaxError):
        raise InputError(f"{path}: not an Excel workbook, or one with a password") from None
    except (OSError, csv.Error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def find_table(path: Path, fit: Fit, sought: str, sheet: str | None = None) -> pd.DataFrame:
    """Cells as stripped text, under lower-case column names, indexed by line number.

    The separator may be a comma, semicolon, tab or bar. Blank rows, lines above the header, repeats of the
    header and columns without a name are skipped. `sought` describes the header, for the error.
    """
    rows = {line: [_cleaned(cell) for cell in row] for line, row in _rows(path, fit, sheet).items()}
    if not rows:
        raise NoHeaderError(f"{path}: no header row with {sought}")
    titles = rows.pop(min(rows))
    header = [column_name(cell) for cell in titles]
    for name in filter(None, header):
        if header.count(name) > 1:
            raise InputError(f"{path}: two columns are named {name!r}")
    for line, row in rows.items():
        if any(row[len(header) :]):
            raise InputError(f"{path}, line {line}: more cells than the header has columns")
    kept = {
        line: (row + [""] * len(header))[: len(header)]
        for line, row in rows.items()
        if any(row) and row != titles
    }
    frame = pd.DataFrame(list(kept.values()), index=list(kept), columns=header, dtype=str)
    return frame.drop(columns="", errors="ignore")


def read_table(path: Path, required: Collection[str]) -> pd.DataFrame:
    """The table whose header has the `required` columns; see `find_table`."""
    return find_table(path, lambda header: set(required) <= set(header), f"the columns {', '.join(required)}")
