"""Comparing a run's tables and splits with those of a reference run, cell by cell."""

import io
from collections.abc import Iterator, Sequence
from filecmp import cmp
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from heatcheck.files import as_csv, read_json
from heatcheck.folder import Folder
from heatcheck.report.claims import judge
from heatcheck.report.rebuilding import reopen
from heatcheck.report.standard import tables_of
from heatcheck.report.tables import build_tables
from heatcheck.report.tolerances import UNCOMPARED, allowed, cells, numbers


class Comparison(NamedTuple):
    """`shifted` counts the cells that differ, but by no more than is allowed."""

    compared: int = 0
    shifted: int = 0
    moved: Sequence[str] = ()


def _row_name(table: pd.DataFrame, row: int) -> str:
    """Its number, and the words that it starts with."""
    words = list(takewhile(lambda cell: cell[:1] not in "-0123456789", table.iloc[row]))
    return f"row {row + 1}" + f" ({', '.join(words[:4])})" * bool(words)


def compare(name: str, found: pd.DataFrame, wanted: pd.DataFrame, limits: np.ndarray) -> Comparison:
    """`limits` has a tolerance for each cell of `wanted`. Text must be equal, unless that is infinite."""
    if found.shape != wanted.shape:
        return Comparison(moved=[f"{name}: {found.shape} rows and columns, not {wanted.shape}"])
    if renamed := [f"{name}: column {a!r}, not {b!r}" for a, b in zip(found, wanted, strict=True) if a != b]:
        return Comparison(moved=renamed)
    checked, values = np.isfinite(limits), numbers(wanted)
    differs = checked & (found != wanted).to_numpy()
    within = (numbers(found) - values).abs().to_numpy() <= limits
    moved = [
        f"{name}, {_row_name(wanted, row)}, {wanted.columns[column]}: {found.iat[row, column] or 'nothing'}, "
        f"not {wanted.iat[row, column] or 'nothing'}"
        + f" ± {limits[row, column]:.2g}"
        * bool(np.isfinite(values.iat[row, column]))
        for row, column in np.argwhere(differs & ~within)
    ]
    return Comparison(int(checked.sum()), int((differs & within).sum()), moved)


def _unmatched(found: set[str], wanted: set[str]) -> Comparison:
    return Comparison(
        moved=[f"{one} is {'new' if one in found else 'missing'}" for one in sorted(found ^ wanted)]
    )


def _table_names(folder: Path) -> set[str]:
    return {f"tables/{path.name}" for path in Folder(folder).tables.glob("*.csv")}


def recomputed(reference: Path) -> Iterator[Comparison]:
    """Today's statistics on the reference's per-image results, against its tables and claims."""
    results = reopen(reference)
    built = {f"tables/{name}.csv": table.csv() for name, table in build_tables(results).items()}
    yield _unmatched(set(built), _table_names(reference))
    for name, text in (built | {"claims.csv": as_csv(judge(results))}).items():
        if (reference / name).exists():
            wanted = cells(reference / name)
            limits = 1e-7 + 1e-5 * numbers(wanted).abs().fillna(0).to_numpy()
            yield compare(name, cells(io.StringIO(text)), wanted, limits)


def _split(name: str, found: Path, wanted: Path) -> Comparison:
    if not found.exists():
        return _unmatched(set(), {name})
    ours, theirs = cells(found), cells(wanted)
    if ours.shape != theirs.shape:
        return compare(name, ours, theirs, np.zeros(theirs.shape))
    changed = (ours.to_numpy() != theirs.to_numpy()).sum(axis=0)
    moved = [
        f"{name}, {column}: differs for {n:,} images" for column, n in zip(theirs, changed, strict=True) if n
    ]
    return Comparison(theirs.size, moved=moved)


def same_networks(run: Path, reference: Path) -> bool:
    """Whether training gave the reference's very logits, as it does on one machine."""
    paths = [Folder(Path()).predictions(one) for one in reopen(reference).study.networks]
    return all((run / one).exists() and cmp(run / one, reference / one, shallow=False) for one in paths)


def retrained(run: Path, reference: Path) -> Iterator[Comparison]:
    """A run's own splits and tables, against the reference's."""
    study, folder = reopen(reference).study, Folder(reference)
    measured = read_json(folder.tolerances) if folder.tolerances.exists() else None
    for path in (*map(folder.split, study.data), *map(folder.overlap, study.external)):
        if path.exists():
            yield _split(name := path.relative_to(reference).as_posix(), run / name, path)
    same, specs = same_networks(run, reference), tables_of(study)
    skipped = {f"tables/{stem}.csv" for stem, spec in specs.items() if spec.kind in UNCOMPARED and not same}
    ours, theirs = _table_names(run) - skipped, _table_names(reference) - skipped
    yield _unmatched(ours, theirs)
    for stem, spec in specs.items():
        if (name := f"tables/{stem}.csv") in ours & theirs:
            wanted = cells(reference / name)
            yield compare(name, cells(run / name), wanted, allowed(wanted, stem, spec.kind, measured, same))
