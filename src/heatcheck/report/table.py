"""A table of results, and its forms as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heatcheck.files import as_csv, write_text
from heatcheck.stats.bootstrap import Estimate
from heatcheck.stats.paired import holm

Rows = Iterator[dict[str, Any]]

_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"},
    **{"↑": r"$\uparrow$", "↓": r"$\downarrow$"},
}


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def of(cls, estimate: Estimate) -> "Interval":
        return cls(estimate.value, *estimate.interval)


class PValue(float):
    """A number that prints as a p-value."""


def with_holm(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The rows with each column of p-values adjusted by Holm's method."""
    for column in {name for row in rows for name, cell in row.items() if isinstance(cell, PValue)}:
        adjusted = holm([row.get(column, np.nan) for row in rows])
        rows = [row | {column: PValue(p)} for row, p in zip(rows, adjusted, strict=True)]
    return rows


def number(value: float) -> str:
    if np.isnan(value):
        return "n/a"
    if 0 < abs(value) < 0.002:
        return f"{value:.2g}" if abs(value) >= 1e-4 else f"{value:z.3f}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.1f}" if abs(value) >= 10 else f"{value:z.3f}"


def text(cell: Any) -> str:
    """A cell as a reader sees it."""
    match cell:
        case Interval(value, low, high):
            return number(value) if np.isnan(low) else f"{number(value)} [{number(low)}, {number(high)}]"
        case PValue() if cell < 0.001:
            return "<0.001"
        case bool() | np.bool_():
            return "yes" if cell else "no"
        case int() | np.integer():
            return f"{cell:,}"
        case float() | np.floating():
            return number(float(cell))
    return "n/a" if cell is None else " ".join(str(cell).split())


def _markdown(cell: str) -> str:
    return re.sub(r"([\\`*_|<>&$~!]|\](?=[(\[]))", r"\\\1", cell)


def _latex(cell: str) -> str:
    return cell.translate(str.maketrans(_LATEX))


@dataclass(frozen=True)
class Table:
    """Rows of cells by column title. A cell is text, a number, an `Interval`, a `PValue` or None."""

    caption: str
    rows: list[dict[str, Any]]
    notice: str = ""

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @property
    def cells(self) -> list[list[str]]:
        return [[text(row.get(column)) for column in self.columns] for row in self.rows]

    @property
    def title(self) -> str:
        return " ".join(f"{self.caption} {self.notice}".split())

    def frame(self) -> pd.DataFrame:
        """Unrounded numbers, with three columns for an interval."""
        columns: dict[str, tuple] = {}
        for name in self.columns:
            cells = [row.get(name) for row in self.rows]
            if any(isinstance(cell, Interval) for cell in cells):
                parts = zip(*(cell or (np.nan,) * 3 for cell in cells), strict=True)
                columns |= dict(zip((name, f"{name} low", f"{name} high"), parts, strict=True))
            else:
                columns[name] = tuple(cells)
        return pd.DataFrame(columns | ({"Notice": self.notice} if self.notice else {}))

    def csv(self) -> str:
        return as_csv(self.frame())

    def markdown(self) -> str:
        header, *body = ([_markdown(cell) for cell in line] for line in (self.columns, *self.cells))
        lines = [f"| {' | '.join(line)} |" for line in (header, ["---"] * len(header), *body)]
        return "\n".join([_markdown(self.title), "", *lines, ""])

    def latex(self) -> str:
        """Needs the packages booktabs and graphicx. A table wider than the text is scaled down to fit."""
        header, *body = (" & ".join(map(_latex, line)) + r" \\" for line in (self.columns, *self.cells))
        lines = [
            r"\begin{table}\centering",
            rf"\caption{{{_latex(self.title)}}}",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\begin{{tabular}}{{{'l' * len(self.columns)}}}",
            *(r"\toprule", header, r"\midrule", *body, r"\bottomrule"),
            r"\end{tabular}}",
            r"\end{table}",
        ]
        return "\n".join([*lines, ""])

    def save(self, stem: Path) -> None:
        write_text(stem.with_suffix(".csv"), self.csv())
        write_text(stem.with_suffix(".md"), self.markdown())
        write_text(stem.with_suffix(".tex"), self.latex())
