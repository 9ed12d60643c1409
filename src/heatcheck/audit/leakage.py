"""Is one image, or one patient, counted twice: as a copy, under two labels, or on both sides of a split?"""

import numpy as np
import pandas as pd

from heatcheck.audit.findings import Finding, Picture, counted
from heatcheck.data.duplicates import Copies
from heatcheck.data.grouping import join

_SETS_SHOWN = 4


def _sets(rows: pd.DataFrame, key: str, differing: str) -> list[list[int]]:
    """The sets of ids that share `key` and differ in `differing`. The first two of each differ."""
    rows = rows[rows.groupby(key)[differing].transform("nunique") > 1]
    rows = rows.iloc[np.argsort(rows.duplicated([key, differing]).to_numpy(), kind="stable")]
    return [rows.id.to_numpy()[places].tolist() for places in rows.groupby(key, sort=False).indices.values()]


def _finding(check: str, title: str, cases: list[list[int]], found: str, clear: str, proves: str) -> Finding:
    """`found` has places for the numbers of `images` and of `sets`."""
    images = sum(map(len, cases))
    return Finding(
        check=check,
        section="Leakage",
        title=title,
        sentence=found.format(images=counted(images, "image"), sets=counted(len(cases), "set"))
        if cases
        else clear,
        proves=proves if cases else "",
        flagged=bool(cases),
        value=images,
        pictures=[[Picture(id=one) for one in case[:2]] for case in cases[:_SETS_SHOWN]],
        cases=cases,
    )


def _untested(check: str, title: str, reason: str) -> Finding:
    return Finding(check=check, section="Leakage", title=title, sentence=f"Not tested: {reason}.")


def _how(window: np.ndarray) -> str:
    cropped = np.abs(np.abs(window[[1, 3]]) - 1).max() > 0.02
    return " and ".join(["mirrored"] * bool(window[3] < 0) + ["cropped"] * bool(cropped)) or "near copy"


def _copies(rows: pd.DataFrame, copies: Copies) -> list[Finding]:
    twice = (
        "They count twice in any score, and inflate it if a split separates them. heatcheck's own splits "
        "keep them together, and other software's may not."
    )
    exact = _finding(
        "exact_duplicates",
        "Exact duplicates",
        _sets(rows, "digest", "id"),
        "{images} have exactly the pixels of another, in {sets}.",
        "No two images have the same pixels.",
        twice,
    )
    near = _finding(
        "near_duplicates",
        "Near duplicates",
        _sets(rows, "family", "digest"),
        "{images} are resized, re-encoded, mirrored or cropped copies of each other, in {sets}.",
        "No image is a resized, re-encoded, mirrored or lightly cropped copy of another.",
        f"{twice} Neighbouring slices or frames can be this alike without being copies.",
    )
    ways = pd.Series([_how(window) for window in copies.windows], dtype=str)
    varied = ways.groupby(ways).cumcount().sort_values(kind="stable").index[:_SETS_SHOWN]
    near.pictures = [
        [Picture(id=copies.pairs[one, 0]), Picture(id=copies.pairs[one, 1], caption=ways[one])]
        for one in varied
    ]
    labels = _finding(
        "conflicting_labels",
        "One image under two labels",
        _sets(rows, "family", "label"),
        "{images} have a copy with another label.",
        "No image has a copy with another label.",
        "One of the labels is wrong, or the image has both findings. The audit cannot tell which.",
    )
    return [exact, near, labels]


def _across_sides(rows: pd.DataFrame) -> list[Finding]:
    titles = {
        "copies_across_split": "Copies across the split",
        "patients_across_split": "Patients across the split",
    }
    if rows.side.nunique() < 2:
        return [_untested(check, title, "the data come with no split") for check, title in titles.items()]
    proves = "A model is then tested on what it has seen, so its score is too high. By how much is not known."
    copies = _finding(
        "copies_across_split",
        titles["copies_across_split"],
        _sets(rows, "family", "side"),
        "{images} have a copy on another side of the split.",
        "No image has a copy on another side of the split.",
        proves,
    )
    known = rows[(rows.patient_id != "") | (rows.group != "")]
    if known.empty:
        return [
            copies,
            _untested("patients_across_split", titles["patients_across_split"], "there are no patient ids"),
        ]
    people = join([known.patient_id.str.casefold(), known.group.str.casefold()], np.empty((0, 2), int))
    unknown = f" {counted(len(rows) - len(known), 'image')} without an id could not be checked." * (
        len(known) < len(rows)
    )
    patients = _finding(
        "patients_across_split",
        titles["patients_across_split"],
        _sets(known.assign(person=people), "person", "side"),
        "{images}, in {sets}, belong to a patient or group that is on two sides of the split." + unknown,
        "No patient is on two sides of the split." + unknown,
        proves,
    )
    return [copies, patients]


def left_out(ids: pd.Series) -> Finding:
    """The images that a study dropped to keep the split that came with the data."""
    return _finding(
        "given_split",
        "Leaks in the given split",
        [[one] for one in ids],
        "{images} had a copy or their patient in a later part of the split, and were left out of this study.",
        "The split that came with the data divides no patient and no copies.",
        "This study's scores are free of that leak. Any other result on that split is not.",
    )


def leakage(manifest: pd.DataFrame, copies: Copies) -> list[Finding]:
    """`manifest.side` is each image's split or fold. A value counts the images that are involved."""
    rows = manifest.assign(family=join([manifest.digest], copies.pairs))
    findings = [*_copies(rows, copies), *_across_sides(rows[rows.side != "unused"])]
    for finding in findings[3:]:
        for picture in (picture for pictures in finding.pictures for picture in pictures):
            picture.caption = rows.side[picture.id]
    return findings
