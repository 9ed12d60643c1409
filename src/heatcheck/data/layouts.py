"""The folder layouts of public data sets, each read into a manifest."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck.data.images import SUFFIXES
from heatcheck.data.manifest import boxes_by, complete
from heatcheck.data.masks import pair_masks
from heatcheck.data.refusals import refuse
from heatcheck.data.scanning import scan
from heatcheck.data.tabular import read_table
from heatcheck.data.volumes import brightest_slice
from heatcheck.errors import InputError
from heatcheck.study.reading import Reading
from heatcheck.terminal import progress, say

# MMOTU's types by number. The two that are neither benign nor malignant here keep their own names.
_MMOTU = dict.fromkeys("01246", "benign") | {"3": "theca cell tumour", "5": "normal ovary", "7": "malignant"}
_RESPONSES = {
    **dict.fromkeys(("1", "1.0", "1,0", "true", "yes", "pcr"), "pCR"),
    **dict.fromkeys(("0", "0.0", "0,0", "false", "no", "no pcr", "non-pcr", "nonpcr"), "no pCR"),
}


def _images(folder: Path) -> dict[str, str]:
    """A folder's image files by lower-case stem."""
    return {
        path.stem.casefold(): str(path)
        for path in folder.glob("[!.]*")
        if path.suffix.lower() in SUFFIXES
    }  # fmt: skip


def _fields(path: Path, pattern: str, expected: str) -> pd.DataFrame:
    """The named groups of `pattern` in each distinct line of a list that has no header."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', 'not UTF-8 text')}") from None
    lines = pd.Series(dict(enumerate(text.splitlines(), 1)), dtype=str).str.strip()
    lines = lines[lines != ""]
    fields = lines.str.extract(f"^{pattern}$", re.IGNORECASE)
    refuse(path, lines[fields.isna().any(axis=1)], f"{{}} is not {expected}")
    return fields.drop_duplicates()


def class_folders(root: Path, labels: Sequence[str]) -> pd.DataFrame:
    """A folder for each of `labels`, in any letter case, with any lesion masks named after their images.

    Images that share a folder inside their class's form a group.
    """
    top = root.parent if root.name.casefold() == "images" else root
    found, spelling, rows = scan(top), {label.casefold(): label for label in labels}, []
    for image in map(Path, found.images):
        folders = image.relative_to(root).parts[:-1] if image.is_relative_to(root) else ()
        if label := folders and spelling.get(folders[0].casefold()):
            group = "/".join(folders[:2]) if folders[1:] and folders[1].casefold() != "images" else ""
            rows.append({"image": str(image), "label": label, "group": group})
    listed = complete(rows)
    return listed.assign(**pair_masks(listed.image, found.masks, top, Reading(masks="lesion"), []))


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


def sait(root: Path) -> pd.DataFrame:
    return class_folders(root, ["COVID-19", "Normal", "Pneumonia-Bacterial", "Pneumonia-Viral"])


def sars_cov_2(root: Path) -> pd.DataFrame:
    return class_folders(root, ["COVID", "non-COVID"])


def busi(root: Path) -> pd.DataFrame:
    """`<class>/N.png` beside one or more `N_mask*.png`. The blank masks of normal images are left out."""
    rows = class_folders(root, ["benign", "malignant", "normal"])
    return rows.assign(lesion_mask=rows.lesion_mask.mask(rows.label == "normal", ""))


def ovarian_ct(root: Path) -> pd.DataFrame:
    """`Benign` and `Malignant`. Files named `<series>_img<n>` are slices of one scan, and so one group.

    The set is kept as crops, so where no image has a mask, each is its own tumour's box.
    """
    rows = class_folders(root, ["benign", "malignant"])
    if (rows.lesion_mask == "").all():
        rows["boxes"] = "[[0, 0, 1e9, 1e9]]"
    series = rows.image.str.extract(r"([^/\\]+)_img\d+\.\w+$", expand=False)
    return rows.assign(group=rows.group.mask(rows.group == "", rows.label + "/" + series).fillna(""))


def covid_qu_ex(root: Path) -> pd.DataFrame:
    """The infection part, without its split, which is not known to keep subjects apart."""
    rows = []
    for folder in root.glob("*/*/images"):
        label, lungs = (
            folder.parent.name.replace("COVID-19", "COVID"),
            _images(folder.with_name("lung masks")),
        )
        lesions = _images(folder.with_name("infection masks")) if label == "COVID" else {}
        for stem, image in _images(folder).items():
            subject = re.match(r"sub-s\d+", stem)
            masks = {"lung_mask": lungs.get(stem), "lesion_mask": lesions.get(stem)}
            rows.append({"image": image, "label": label, "patient_id": subject and subject[0]} | masks)
    return complete(rows)


def covid_lesions(root: Path) -> pd.DataFrame:
    """`images/N.png` and `lesion_masks/N.png`, all of COVID."""
    masks = _images(root / "lesion_masks")
    return complete(
        {"image": image, "label": "COVID", "lesion_mask": masks.get(stem)}
        for stem, image in _images(root / "images").items()
    )


def mmotu(root: Path) -> pd.DataFrame:
    """`OTU_2d`, without its split, as it has no patient ids to check one by."""
    images, masks, rows = _images(root / "images"), _images(root / "annotations"), []
    for table in (root / "train_cls.txt", root / "val_cls.txt"):
        for name, kind in _fields(table, r"(\S+)\s+([0-7])", "a file name and a type from 0 to 7").to_numpy():
            stem = Path(name).stem.casefold()
            image = images.get(stem, root / "images" / name)
            rows.append({"image": image, "label": _MMOTU[kind], "lesion_mask": masks.get(f"{stem}_binary")})
    return complete(rows)


def shenzhen(root: Path) -> pd.DataFrame:
    """`CXR_png`, the union of each image's `Annotations/masks`, and lung masks from a folder named `mask`."""
    lungs: dict[str, str] = {}
    for pattern in ("mask", "mask/mask", "*/mask", "*/mask/mask", "../mask", "../mask/mask"):
        for folder in sorted(root.glob(pattern)):
            lungs = _images(Path(os.path.normpath(folder))) | lungs
    lesions = defaultdict(list)
    for stem, mask in sorted(_images(root / "Annotations" / "masks").items()):
        lesions["_".join(stem.split("_")[:3])].append(mask)
    rows = []
    for stem, image in _images(root / "CXR_png").items():
        if not (name := re.fullmatch(r"chncxr_(\d+)_([01])", stem)):
            raise InputError(f"{image} is not named CHNCXR_<case>_<0 or 1>, so it has no label")
        masks = {"lung_mask": lungs.get(f"{stem}_mask"), "lesion_mask": "\n".join(lesions[stem])}
        label = "tuberculosis" if name[2] == "1" else "normal"
        rows.append({"image": image, "label": label, "patient_id": name[1]} | masks)
    return complete(rows)


def covidx(root: Path) -> pd.DataFrame:
    """The three lists and their folders. Only a patient id may have spaces in it."""
    pattern = r"(?P<patient_id>.+?)\s+(?P<image>\S+)\s+(?P<label>positive|negative)\s+(?P<origin>\S+)"
    parts = []
    for name, split in (("train", "train"), ("val", "validation"), ("test", "test")):
        rows = _fields(root / f"{name}.txt", pattern, "a patient, a file, positive or negative, and a source")
        parts.append(rows.assign(image=f"{root / name}{os.sep}" + rows.image, split=split))
    rows = pd.concat(parts)
    return complete(rows.assign(label=rows.label.str.lower(), origin=rows.origin.replace("rnsa", "rsna")))


def _case(name: str) -> str:
    """A patient's number, from a volume's name or an id with or without the trial's prefix."""
    return re.sub(r"^acrin.6698.|(_cdis_img)?(\.nii(\.gz)?)?$", "", name.casefold())


def cancer_net_bca(root: Path) -> pd.DataFrame:
    """One slice for each patient with a response. The id column is the one that names most volumes."""
    table = root / "metadata.csv"
    volumes = {_case(path.name): path for path in sorted((root / "CDIs_images_nifti").glob("[!.]*.nii*"))}
    cells = read_table(table, ["pcr"])
    cells = cells[cells.pcr != ""]
    columns = (column.map(_case) for _, column in cells.items())
    cases = max(columns, key=lambda column: len(volumes.keys() & set(column)))
    if not volumes.keys() & set(cases):
        raise InputError(f"{table}: no column has the patient ids of the volumes in CDIs_images_nifti")
    labels = cells.pcr.str.casefold().map(_RESPONSES)
    refuse(table, cells.pcr[labels.isna()], "pCR is {}, not 1 or 0")
    refuse(table, cases[cases.duplicated()], "patient {} is listed a second time")
    if alone := sorted(volumes.keys() ^ set(cases)):
        say(f"{table}: leaving out {len(alone)} patients with no volume or no response, such as {alone[0]!r}")
    have = cases.isin(list(volumes))
    images = [brightest_slice(volumes[case]) for case in progress(cases[have], "slicing", unit="volume")]
    return complete(pd.DataFrame({"image": images, "label": labels[have], "patient_id": cases[have]}))
