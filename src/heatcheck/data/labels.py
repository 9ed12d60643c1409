"""From label cells to one class an image. Several findings, or doubt, never become a class unasked."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from heatcheck.data.refusals import answer, listed, refuse
from heatcheck.data.tabular import column_name
from heatcheck.errors import InputError
from heatcheck.study.base import unknown
from heatcheck.study.reading import Reading

_BLANK = ("", "na", "n/a", "#n/a", "nan", "null", "-", "unlabelled", "unlabeled")
_UNCERTAIN = ("?", "uncertain", "unsure", "unknown", "equivocal", "indeterminate", "maybe")
_STATES = {
    **dict.fromkeys(_BLANK, "blank"),
    **dict.fromkeys(("0", "no", "n", "false", "absent", "negative"), "negative"),
    **dict.fromkeys((*_UNCERTAIN, "-1", "u"), "uncertain"),
    **dict.fromkeys(("1", "yes", "y", "true", "x", "present", "positive"), "positive"),
}
# An image with several rows takes the last of these that it has.
_PRECEDENCE = ["blank", "negative", "uncertain", "positive"]


def plain(label: str) -> str:
    """A label without what differs between two spellings of it: case, spacing, a full stop, a ".0"."""
    text = re.sub(r"[\s_]+", " ", unicodedata.normalize("NFKC", label)).casefold().strip(" .")
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text.replace("\u2212", "-"))


def respelt(found: pd.Series, labels: Sequence[str]) -> pd.Series:
    """Each label as `labels` spells it, whatever its case, spacing or full stop; NaN for any other."""
    spelling = {plain(label): label for label in labels}
    return found.map({one: one if one in labels else spelling.get(plain(one)) for one in set(found)})


def _states(cells: pd.Series) -> pd.Series:
    return cells.map({cell: _STATES.get(plain(cell)) for cell in set(cells)})


def finding_columns(cells: pd.DataFrame) -> list[str]:
    """The columns that hold nothing but yes, no, uncertain and blank, and some yes."""
    states = {name: set(_states(cells[name]).fillna("")) for name in cells}
    return [name for name, found in states.items() if "positive" in found and "" not in found]


def _findings(labels: pd.Series) -> dict[str, list[str]]:
    """The findings in each distinct cell. A comma, plus or slash divides only what also occurs alone."""
    alone, found = set(map(plain, set(labels))), {}
    for label in set(labels):
        parts = re.split(r"[,+/&]| and ", label)
        if len(parts) == 1 or not set(map(plain, parts)) <= alone:
            is_list = label.startswith("[") and label.endswith("]")
            parts = re.sub(r"[\[\]'\"]", "", label).split(",") if is_list else re.split(r"[|;]", label)
        found[label] = [part.strip() for part in parts if part.strip()]
    return found


def _doubt(labels: pd.Series) -> pd.Series:
    """ "blank", "uncertain" or "" for each label. -1 is uncertain beside 0 and 1, and else a class."""
    spellings = {label: plain(label) for label in set(labels)}
    uncertain = (*_UNCERTAIN, *["-1"] * ({"0", "1"} <= set(spellings.values())))
    return labels.map(
        {
            label: "blank" if one in _BLANK else "uncertain" if one in uncertain or one.endswith("?") else ""
            for label, one in spellings.items()
        }
    )


def _names(findings: dict[str, list[str]]) -> list[str]:
    return sorted({name for names in findings.values() for name in names})


def _settled(
    table: Path, images: pd.Series, states: pd.Series, reading: Reading, notes: list[str]
) -> pd.Series:
    """The states with "uncertain" and "blank" replaced by what the study says that they mean."""
    choices = "positive, negative or skip" if reading.finding else "skip"
    for state, problem in (("uncertain", "an uncertain label"), ("blank", "no label")):
        affected, meaning = images[states == state].drop_duplicates(), getattr(reading, state)
        if meaning is None:
            more = ", or class to keep it as one" * (state == "uncertain")
            remedy = f"Say what {state} means ({choices}{more}): {answer(state, 'skip')}."
            refuse(table, affected, f"{{}} has {problem}", remedy)
        elif meaning in ("positive", "negative") and not reading.finding:
            raise InputError(
                f"{table}: {state} can be {meaning} only for one finding; {answer('finding', 'NAME')}"
            )
        elif len(affected):
            fate = {"skip": "are left out", "class": "form a class"}.get(meaning, f"count as {meaning}")
            notes.append(f"{len(affected):,} images with {problem} {fate}.")
    return states.replace({"uncertain": reading.uncertain or "", "blank": reading.blank or ""})


def _finding_states(table: Path, others: pd.DataFrame, labels: pd.Series | None, finding: str) -> pd.Series:
    if (column := column_name(finding)) in others:
        states = _states(others[column])
        refuse(table, others[column][states.isna()], f"{finding} is {{}}, not 1, 0, -1 (uncertain) or blank")
        return states
    findings = {} if labels is None else _findings(labels)
    having = [label for label, names in findings.items() if plain(finding) in map(plain, names)]
    if labels is None or not having:
        raise InputError(
            f"{table}: {unknown('finding', finding, _names(findings) + finding_columns(others))}"
        )
    doubted = [label for label, names in findings.items() if f"{plain(finding)}?" in map(plain, names)]
    states = _doubt(labels).mask(labels.isin(doubted), "uncertain").replace("", "negative")
    return states.mask(labels.isin(having), "positive")


def _ask_for_finding(names: list[str]) -> str:
    return f"Name one finding, of {', '.join(listed(names))}: {answer('finding', 'NAME')}."


def classes_of(
    table: Path,
    images: pd.Series,
    labels: pd.Series | None,
    others: pd.DataFrame,
    reading: Reading,
    notes: list[str],
) -> pd.Series:
    """Each row's class, the same for all rows of one image; "" for a row that is left out.

    `labels` is the label column if there is one, and `others` are the columns that may each be a finding.
    """
    if finding := reading.finding:
        ranks = _finding_states(table, others, labels, finding).map(_PRECEDENCE.index)
        states = ranks.groupby(images).transform("max").map(_PRECEDENCE.__getitem__)
        names = {"positive": finding, "negative": f"no {finding}", "class": "uncertain", "skip": ""}
        return _settled(table, images, states, reading, notes).map(names)
    if labels is None:
        if columns := finding_columns(others):
            raise InputError(
                f"{table} has a column for each finding, and no label. {_ask_for_finding(columns)}"
            )
        raise InputError(
            f"{table} has no column that is known as a label; {answer('columns.label', 'HEADER')}"
        )
    commonest = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    spelling = {plain(label): label for label in commonest[::-1]}
    labels = labels.map({label: spelling[plain(label)] for label in commonest})
    findings = _findings(labels)
    remedy = _ask_for_finding(_names(findings))
    refuse(table, labels[labels.map(findings).map(len) > 1], "{} is several findings", remedy)
    again = images[labels != labels.groupby(images).transform("first")]
    refuse(table, again, "{} is listed a second time, with another label", f"Correct the row. Or: {remedy}")
    return labels.mask(_settled(table, images, _doubt(labels), reading, notes) == "skip", "")
