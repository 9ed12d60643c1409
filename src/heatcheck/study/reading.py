"""What a study says about how its table or folder is read."""

import re
from typing import Literal

from pydantic import field_validator

from heatcheck.study.base import Settings

Level = Literal["label", "patient_id", "origin", "ignore"]


class Columns(Settings):
    """The user's own header for each of ours, where it is not one that is recognised."""

    image: str | None = None
    label: str | None = None
    patient_id: str | None = None
    group: str | None = None
    split: str | None = None
    lung_mask: str | None = None
    lesion_mask: str | None = None
    polygon: str | None = None
    origin: str | None = None
    view: str | None = None
    device: str | None = None


class Reading(Settings):
    """Every field answers a question that the data leave open; docs/your-data.md lists them.

    With `finding`, the classes are that finding and "no <finding>". `patients` is a regular expression whose
    match in a file's path, or whose first group, is the patient.
    """

    columns: Columns = Columns()
    sheet: str | None = None
    images: str | None = None
    finding: str | None = None
    uncertain: Literal["positive", "negative", "skip", "class"] | None = None
    blank: Literal["positive", "negative", "skip"] | None = None
    missing: Literal["refuse", "skip"] = "refuse"
    masks: Literal["lung", "lesion"] | None = None
    patients: str | None = None
    levels: list[Level] | None = None
    origins: list[str] | None = None

    @field_validator("levels")
    @classmethod
    def _one_is_the_label(cls, levels: list[Level] | None) -> list[Level] | None:
        if levels is not None and levels.count("label") != 1:
            raise ValueError("exactly one level is 'label'")
        return levels

    @field_validator("patients")
    @classmethod
    def _is_a_pattern(cls, pattern: str | None) -> str | None:
        try:
            re.compile(pattern or "")
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from None
        return pattern
