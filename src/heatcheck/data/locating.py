"""Finding the files that a table names, also when it gives a bare name or a path from another computer."""

import os
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import pandas as pd

from heatcheck.data.refusals import answer
from heatcheck.data.scanning import scan, stem
from heatcheck.errors import InputError


def _parts(path: str) -> list[str]:
    """From the name upwards, without what a copy or a spreadsheet changes: case, suffix, leading zeros."""
    *folders, name = unicodedata.normalize("NFC", path).casefold().replace(os.sep, "/").split("/")
    name = stem(name)
    return [str(int(name)) if name.isdecimal() and len(name) < 30 else name, *folders[::-1]]


def _closest(paths: list[str], name: str) -> list[str]:
    """Those of that very name; else of that stem; else, for a bare number, those that pad it with zeros."""
    same = [path for path in paths if Path(path).name == name]
    if not stem(name).isdecimal():
        return same or paths
    padded = paths if name.isdecimal() and not name.startswith("0") else []
    return same or [path for path in paths if stem(path) == stem(name)] or padded


class Locator:
    """Paths start from `folder`. One that leads nowhere is looked for by its end, among the files there."""

    def __init__(self, table: Path, folder: Path) -> None:
        self._table, self._folder = table, folder

    @cached_property
    def _endings(self) -> list[dict[tuple[str, ...], list[str]]]:
        """For images, then for masks: the files that end in each run of names."""
        found = scan(self._folder)
        endings: list[dict[tuple[str, ...], list[str]]] = []
        for paths in (found.images, found.masks):
            endings.append(defaultdict(list))
            for path in paths:
                parts = _parts(os.path.relpath(path, self._folder))
                for depth in range(len(parts)):
                    endings[-1][tuple(parts[: depth + 1])].append(path)
        return endings

    def _find(self, line: int, cell: str, is_mask: bool) -> str:
        written = cell.replace("\\", "/")
        if Path(path := os.path.normpath(f"{self._folder / written}")).is_file():
            return path
        parts = [part for part in _parts(written) if part not in ("", ".")]
        for depth in range(len(parts), 0, -1):
            found = self._endings[is_mask].get(tuple(parts[:depth]), [])
            if depth < len(parts):  # in another folder than the row says, a namesake is another image
                found = [one for one in found if len(_parts(os.path.relpath(one, self._folder))) == depth]
            found = _closest(found, Path(written).name)
            if len(found) > 1:
                raise InputError(
                    f"{self._table}, line {line}: {cell!r} could be {found[0]} or {found[1]}; write more of "
                    f"its path, or {answer('images', 'FOLDER')}"
                )
            if found:
                return os.path.normpath(found[0])
        return path

    def __call__(self, cells: pd.Series, is_mask: bool = False) -> pd.Series:
        """Full paths for cells that are indexed by line. A file that is not found keeps its path."""
        paths = [cell and self._find(line, cell, is_mask) for line, cell in cells.items()]
        return pd.Series(paths, cells.index, dtype=str)
