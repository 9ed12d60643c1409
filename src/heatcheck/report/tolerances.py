"""How far each cell of a table may move when its study is trained again."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from heatcheck.folder import Folder
from heatcheck.report.rebuilding import reopen
from heatcheck.report.standard import tables_of

_UNTRAINED = ("dataset", "settings", "fidelity", "overlap", "texture_search")
# These restate other tables, or their very rows depend on the training.
UNCOMPARED = ("comparisons", "heatmap_tests", "mapped", "agreement", "rules")
_ROUNDING = 0.002  # Another processor can move a pixel across a threshold.
_LEAST, _RANGES = 0.1, 3
# These jump with the training, or only restate a value and its spread.
_RESTLESS = r"(p|t)(,.*)?|.* (low|high|map is)|Epochs? .*|Beats .*|Images|Groups|Rule"


def cells(csv: Path | IO[str]) -> pd.DataFrame:
    return pd.read_csv(csv, dtype=str, keep_default_na=False)


def numbers(table: pd.DataFrame) -> pd.DataFrame:
    """NaN where a cell is text or empty."""
    return table.apply(pd.to_numeric, errors="coerce").astype(float)


def _rows_with(table: pd.DataFrame, start: str) -> np.ndarray:
    return table.apply(lambda column: column.str.startswith(start)).to_numpy(bool).any(axis=1)[:, None]


def untimed(table: pd.DataFrame) -> np.ndarray:
    """The cells that do not depend on the machine's speed or name."""
    of_machine = table.columns.str.contains(r"^Seconds|\(m?s\)$|^Device$|^Training precision$")
    return ~(of_machine | _rows_with(table, "Seconds"))


def _comparable(table: pd.DataFrame) -> np.ndarray:
    return untimed(table) & ~table.columns.str.fullmatch(_RESTLESS)


def measure(runs: Sequence[Path]) -> dict[str, Any]:
    """From runs that differ in their training seed: a tolerance for each heading, and the fixed cells.

    A few seeds say little about one cell, so a heading takes the widest range of any cell under it. Fixed
    are the scores of a control that the seed did not move, unless they lie at the end of their scale.
    """
    widest: dict[str, float] = defaultdict(float)
    fixed: dict[str, dict[str, list[int]]] = defaultdict(dict)
    for name, spec in tables_of(reopen(runs[0]).study).items():
        paths = [Folder(run).tables / f"{name}.csv" for run in runs]
        if spec.kind in (*_UNTRAINED, *UNCOMPARED) or not paths[0].exists():
            continue
        table, values = cells(paths[0]), np.stack([numbers(cells(path)) for path in paths])
        ranges = pd.DataFrame(np.ptp(values, axis=0), columns=table.columns).where(_comparable(table))
        steady = (ranges == 0) & _rows_with(table, "Control: ") & ~np.isin(values[0], (0, 1))
        for column, spread in ranges.max().dropna().items():
            widest[column] = max(widest[column], spread)
            if steady[column].any():
                fixed[name][column] = np.flatnonzero(steady[column]).tolist()
    by_heading = {column: round(max(_LEAST, _RANGES * spread), 3) for column, spread in widest.items()}
    return {"seeds": len(runs), "headings": by_heading, "fixed": fixed}


def allowed(
    table: pd.DataFrame, name: str, kind: str, measured: dict[str, Any] | None, same_networks: bool
) -> np.ndarray:
    """Each cell's tolerance, infinite for one that is not compared.

    Without `measured` ones, a trained value may move by the width of its interval, if it has one.
    """
    if kind in _UNTRAINED:
        return np.full(table.shape, _ROUNDING)
    if same_networks:
        return np.where(_comparable(table), _ROUNDING, np.inf)
    values = numbers(table)
    limits = values.where(values.isna(), np.inf).fillna(0)
    for column in table.columns[values.notna().any()]:
        if measured:
            limits[column] = measured["headings"].get(column, np.inf)
            limits.loc[measured["fixed"].get(name, {}).get(column, []), column] = _ROUNDING
        elif f"{column} low" in table:
            limits[column] = (values[f"{column} high"] - values[f"{column} low"]).fillna(np.inf) + _ROUNDING
    return np.where(_comparable(table), limits, np.inf)
