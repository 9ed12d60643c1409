"""The folder layouts of public data sets, each read into a manifest."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck.data.images import SUFFIXES
from heatcheck.data.manifest import boxes_by, complete
from heatcheck.data.tabular import read_table


def _images(folder: Path) -> dict[str, str]:
    """A folder's image files by lower-case stem."""
    return {
        path.stem.casefold(): str(path)
        for path in folder.glob("[!.]*")
        if path.suffix.lower() in SUFFIXES
    }  # fmt: skip


def radiography(root: Path) -> pd.DataFrame:
    """`<class>/images/N.png`, with lung masks of the same name in `<class>/masks`."""
    rows = []
    for folder in root.glob("*/images"):
        masks = _images(folder.with_name("masks"))
        rows += [
            {"image": image, "label": folder.parent.name, "lung_mask": masks.get(stem)}
            for stem, image in _images(folder).items()
        ]
    return complete(rows)


def rsna(root: Path) -> pd.DataFrame:
    """The labelled images of stage 2. `patientId` names an examination, not a person."""
    rows = read_table(root / "stage_2_detailed_class_info.csv", ["patientid", "class"]).drop_duplicates()
    columns = {
        "image": f"{root / 'stage_2_train_images'}{os.sep}" + rows.patientid + ".dcm",
        "label": rows["class"],
        "patient_id": rows.patientid,
        "boxes": rows.patientid.map(boxes_by(root / "stage_2_train_labels.csv", "patientid")),
    }
    return complete(pd.DataFrame(columns))


def chexpert(root: Path) -> pd.DataFrame:
    """Frontal views of `train.csv`: "Lung Opacity" or "No Finding" where that is certain, else "Other"."""
    rows = read_table(root / "train.csv", ["path", "frontal/lateral", "no_finding", "lung_opacity"])
    rows = rows[rows["frontal/lateral"].str.casefold() == "frontal"]
    certain = [rows[finding].isin(["1", "1.0", "1,0"]) for finding in ("lung_opacity", "no_finding")]
    columns = {
        # The first part of a path is the release's folder, which `root` may have been renamed from.
        "image": f"{root}{os.sep}" + rows.path.str.split("/", n=1).str[1],
        "label": np.select(certain, ["Lung Opacity", "No Finding"], "Other"),
        "patient_id": rows.path.str.extract(r"(patient\d+)", expand=False),
    }
    return complete(pd.DataFrame(columns))
