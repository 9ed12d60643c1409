"""Writing files whole or not at all, and CSV in which text stays text."""

from __future__ import annotations

import json
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

# Columns of stored results that hold users' text: "007" and "NA" must come back as they went in.
TEXT_COLUMNS = (
    "image", "label", "patient_id", "group", "split", "origin", "lung_mask", "lesion_mask", "boxes", "digest",
    "polygon", "view", "device", "format",
)  # fmt: skip


def cache_folder() -> Path:
    """Where downloads and converted weights are kept between runs."""
    return Path(os.environ.get("HEATCHECK_CACHE") or user_cache_path("heatcheck"))


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    path.unlink(missing_ok=True)


@contextmanager
def whole(path: Path) -> Iterator[Path]:
    """Yield a scratch name for a file or folder, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial.{path.name}")
    _remove(scratch)
    try:
        yield scratch
        if scratch.is_dir():
            _remove(path)
        scratch.replace(path)
    finally:
        _remove(scratch)


def is_sound_zip(path: Path) -> bool:
    """Whether a checkpoint or model file exists, with every member matching its checksum."""
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(archive.namelist()) and archive.testzip() is None
    except (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error):
        return False


def write_text(path: Path, text: str) -> None:
    with whole(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def write_json(path: Path, value: Any) -> None:
    write_text(path, json.dumps(value, indent=2) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def _defuse(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(tuple("=+-@\t\r'")) else cell


def as_csv(frame: pd.DataFrame) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = frame.select_dtypes(exclude="number").columns
    safe = frame.assign(**{name: frame[name].map(_defuse) for name in text}).rename(columns=_defuse)
    return safe.to_csv(index=False, float_format="%.8g", lineterminator="\n")


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    write_text(path, as_csv(frame))


def read_csv(path: Path) -> pd.DataFrame:
    """Read what `write_csv` wrote. Missing text is the empty string."""
    frame = pd.read_csv(path, dtype=dict.fromkeys(TEXT_COLUMNS, str), keep_default_na=False, na_values=[""])
    text = frame.columns.intersection(TEXT_COLUMNS)
    return frame.assign(**{name: frame[name].fillna("").str.removeprefix("'") for name in text})
