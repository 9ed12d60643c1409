"""Errors that name the lines of a table, and say how to settle what they leave open."""

from pathlib import Path

import pandas as pd

from heatcheck.errors import InputError


def answer(key: str, value: str) -> str:
    """How to settle a question, on the command line and in a study file."""
    return f"give --read {key}={value}, or set it under 'read:' in the study file"


def listed(lines: list[str], most: int = 20) -> list[str]:
    return lines[:most] + [f"and {len(lines) - most:,} more"] * (len(lines) > most)


def refuse(table: Path, cells: pd.Series, problem: str, remedy: str = "") -> None:
    """Raise if there are `cells`, which are indexed by their line of `table`. `{}` stands for a cell."""
    if len(cells):
        lines = [
            f"{table}{f', line {line}' * table.is_file()}: {problem.replace('{}', repr(cell), 1)}"
            for line, cell in cells.items()
        ]
        raise InputError("\n".join([*listed(lines, 5 if remedy else 20), remedy]).strip())
