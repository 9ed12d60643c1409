"""Mark the images of an external set that the study's own data also has."""

from pathlib import Path

import numpy as np

from heatcheck.data.duplicates import copied_in
from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.thumbnails import Thumbnails
from heatcheck.files import read_csv, write_csv


def run(
    *,
    manifest: Path,
    thumbnails: Path,
    our_manifest: Path,
    our_thumbnails: Path,
    comparable_patient_ids: bool,
    block: int | None,
    overlap: Path,
) -> None:
    """`split` is "test" for an independent image, else why it is not: "copy", "patient" or "related"."""
    theirs, ours, small = read_csv(manifest), read_csv(our_manifest), Thumbnails.stored(thumbnails)
    groups = group_images(theirs, near_copies(theirs, small), block)
    copy = theirs.digest.isin(ours.digest) | copied_in(small, Thumbnails.stored(our_thumbnails))
    patient = theirs.patient_id.str.casefold().isin(set(ours.patient_id.str.casefold()) - {""})
    patient &= comparable_patient_ids
    related = np.isin(groups, groups[copy | patient])
    status = np.select([copy, patient, related], ["copy", "patient", "related"], "test")
    write_csv(overlap, theirs[["id", "label"]].assign(group=groups, split=status))
