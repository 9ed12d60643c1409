"""Which of a table's columns is which, by the names that people give them."""

from pathlib import Path

import pandas as pd

from heatcheck.data.refusals import answer
from heatcheck.data.tabular import column_name, find_table
from heatcheck.errors import InputError
from heatcheck.study.base import unknown
from heatcheck.study.reading import Reading

# In order of preference, and without spaces, hyphens or underscores.
_NAMES = {
    "image": "image imagepath filepath path imgpath filename file imagefile imagefilename imagename img "
    "imageindex imageid imgid id",
    "label": "label labels class classname category diagnosis dx finding findings findinglabels "
    "pathology target",
    "patient_id": "patientid patient subjectid subject participantid participant mrn pid caseid",
    "group": "group",
    "split": "split subset partition set",
    "lung_mask": "lungmask lungmaskpath organmask",
    "lesion_mask": "lesionmask lesionmaskpath tumormask tumourmask infectionmask",
    "mask": "mask maskpath maskfile segmentation",
    "polygon": "polygon",
    "origin": "origin hospital site institution centre center source",
    "view": "view viewposition projection",
    "device": "device scanner machine manufacturer",
}


def _matches(header: list[str], role: str) -> list[str]:
    spelt = {name.replace("_", ""): name for name in header}
    return [spelt[name] for name in _NAMES[role].split() if name in spelt]


def read_columns(table: Path, reading: Reading) -> tuple[pd.DataFrame, dict[str, str]]:
    """A user's table, and the name of the column that plays each of our roles."""
    given = {role: column_name(name) for role, name in reading.columns if name}

    def fit(header: list[str]) -> float:
        has_image = given["image"] in header if "image" in given else _matches(header, "image")
        width = sum(map(bool, header))
        known = sum(bool(_matches(header, role)) for role in _NAMES)
        return known + width / (width + 1) if has_image and width > 1 else 0

    sought = f"the column {given['image']!r}" if "image" in given else "the columns image, label"
    sought += f". If yours have other names, {answer('columns.image', 'HEADER')}"
    cells = find_table(table, fit, sought, reading.sheet)
    for role, name in given.items():
        if name not in cells:
            raise InputError(f"{table}: columns.{role}: {unknown('column', name, list(cells))}")
    free = [name for name in cells if name not in given.values()]
    found = {role: _matches(free, role) for role in _NAMES if role not in given}
    if len(labels := found.get("label", [])) > 1 and labels[0] != "label":
        raise InputError(
            f"{table}: {' or '.join(map(repr, labels))} could be the label; "
            f"{answer('columns.label', labels[0])}"
        )
    return cells, {role: names[0] for role, names in found.items() if names} | given
