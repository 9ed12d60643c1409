"""What the audit found, in a form that can be stored. It refers to images by manifest id, never by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from heatcheck.files import read_json, write_csv, write_json
from heatcheck.stats.bootstrap import Estimate

# The least excess over chance, or gap between two ways of splitting, that raises a flag.
MARGIN = 0.05

Section = Literal["Leakage", "Shortcuts", "The model"]
View = Literal[
    "whole", "border", "thumbnail", "outside_lung", "lung_shape", "outside_lesion", "lesion_shape", "no_lung",
    "no_lesion",
]  # fmt: skip


class Picture(BaseModel):
    id: int
    view: View = "whole"
    caption: str = ""


class Finding(BaseModel):
    """`sentence` says what was found and `proves` what follows. Without a `value`, nothing was tested.

    `pictures` come in sets that belong together, and `cases` are the sets of images that were counted.
    """

    check: str
    section: Section
    title: str
    sentence: str
    proves: str = ""
    flagged: bool = False
    value: float | None = None
    low: float | None = None
    high: float | None = None
    chance: float | None = None
    p: float | None = None
    pictures: list[list[Picture]] = []
    table: list[dict[str, str | int]] = []
    cases: list[list[int]] = []


def measured(estimate: Estimate) -> dict:
    """A finding's `value`, `low` and `high`."""
    numbers = zip(("value", "low", "high"), (estimate.value, *estimate.interval), strict=True)
    return {name: float(number) for name, number in numbers if np.isfinite(number)}


def stated(estimate: Estimate, form: str = ".0%") -> str:
    low, high = estimate.interval
    return f"{estimate.value:{form}}" + (f" ({low:{form}} to {high:{form}})" if np.isfinite(low) else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def headline(findings: Sequence[Finding]) -> str:
    """The whole audit in a sentence."""
    tested = [finding for finding in findings if finding.value is not None]
    if flagged := [
        finding.title[0].lower() + finding.title[1:] if finding.section != "The model" else finding.title
        for finding in tested
        if finding.flagged
    ]:
        return f"The audit raised a flag in {len(flagged)} of {len(tested)} checks: {'; '.join(flagged)}."
    return (
        f"The audit raised no flag in {counted(len(tested), 'check')}, which cannot rule out every shortcut."
    )


def write_table(path: Path, findings: Sequence[Finding]) -> None:
    rows = pd.DataFrame([one.model_dump() | {"note": one.sentence} for one in findings])
    numbers = dict.fromkeys(["value", "low", "high"], float)
    write_csv(path, rows.reindex(columns=["check", *numbers, "flagged", "note"]).astype(numbers))


def save(path: Path, findings: Sequence[Finding]) -> None:
    write_json(path, [finding.model_dump(exclude_defaults=True) for finding in findings])


def load(path: Path) -> list[Finding]:
    return [Finding(**values) for values in read_json(path)]
