"""Named public data sets, and finding the images of a source or of a user's copy."""

import hashlib
import json
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd
import requests
from filelock import FileLock

from heatcheck.data import layouts
from heatcheck.data.download import download, download_pictures, sha256, unpack
from heatcheck.data.listing import Listing, list_images
from heatcheck.errors import InputError
from heatcheck.files import cache_folder, whole, write_text
from heatcheck.fingerprint import files_fingerprint
from heatcheck.study.reading import Reading


@dataclass(frozen=True)
class Source:
    """`marker` is a path that exists under the root of the layout. Without `url`, `access` says why.

    `url` is a ZIP archive, or else the top of a site whose `folders` are fetched file by file, together with
    the archive `lung_masks`.
    """

    title: str
    credit: str
    page: str
    marker: str
    layout: Callable[[Path], pd.DataFrame]
    images: int
    url: str | None = None
    version: str = "latest"
    sha256: str | None = None
    access: str = "needs a login: get it from {page}"
    folders: tuple[str, ...] = ()
    lung_masks: str | None = None


_KAGGLE = "https://www.kaggle.com/datasets"
_KAGGLE_ZIP = "https://www.kaggle.com/api/v1/datasets/download"
_SHENZHEN = (
    "https://data.lhncbc.nlm.nih.gov/public/Tuberculosis-Chest-X-ray-Datasets/Shenzhen-Hospital-CXR-Set"
)
# Folders that may look like a data set's root but are not it.
_DECOYS = frozenset({"__MACOSX", "OTU_3d", "masks", "lesion_masks"})

SOURCES = {
    "radiography": Source(
        title="COVID-19 Radiography Database",
        credit="Chowdhury et al. 2020 and Rahman et al. 2021; academic, non-commercial use",
        page=f"{_KAGGLE}/tawsifurrahman/covid19-radiography-database",
        marker="Lung_Opacity/images",
        layout=layouts.radiography,
        images=21_165,
        url=f"{_KAGGLE_ZIP}/tawsifurrahman/covid19-radiography-database?datasetVersionNumber=5",
        version="5",
    ),
    "rsna": Source(
        title="RSNA Pneumonia Detection Challenge",
        credit="RSNA, the Society of Thoracic Radiology and the NIH Clinical Center; Shih et al. 2019",
        page="https://www.kaggle.com/competitions/rsna-pneumonia-detection-challenge",
        marker="stage_2_train_labels.csv",
        layout=layouts.rsna,
        images=26_684,
    ),
    "chexpert": Source(
        title="CheXpert",
        credit="Stanford AIMI; Irvin et al. 2019; research-use agreement",
        page="https://stanfordmlgroup.github.io/competitions/chexpert/",
        marker="train.csv",
        layout=layouts.chexpert,
        images=191_027,
    ),
    "sait": Source(
        title="Curated Dataset for COVID-19 Posterior-Anterior Chest Radiography Images",
        credit="Sait et al., doi:10.17632/9xkhgts2s6; CC BY 4.0 and the terms of its sources",
        page=f"{_KAGGLE}/unaissait/curated-chest-xray-image-dataset-for-covid19",
        marker="Pneumonia-Bacterial",
        layout=layouts.sait,
        images=9_208,
        url=f"{_KAGGLE_ZIP}/unaissait/curated-chest-xray-image-dataset-for-covid19",
    ),
    "sars_cov_2": Source(
        title="SARS-CoV-2 CT-scan dataset",
        credit="Soares et al. 2020; CC BY-NC-SA 4.0",
        page=f"{_KAGGLE}/plameneduardo/sarscov2-ctscan-dataset",
        marker="non-COVID",
        layout=layouts.sars_cov_2,
        images=2_481,
        url=f"{_KAGGLE_ZIP}/plameneduardo/sarscov2-ctscan-dataset",
    ),
    "covid_qu_ex": Source(
        title="COVID-QU-Ex, infection segmentation part",
        credit="Tahir et al. 2021 and Degerli et al. 2021; CC BY-SA 4.0",
        page=f"{_KAGGLE}/anasmohammedtahir/covidqu",
        marker="Train/COVID-19/infection masks",
        layout=layouts.covid_qu_ex,
        images=5_826,
        url=f"{_KAGGLE_ZIP}/anasmohammedtahir/covidqu?datasetVersionNumber=7",
        version="7",
    ),
    "covid_lesions": Source(
        title="MedSeg COVID-19 CT segmentation dataset",
        credit="MedSeg (Jenssen and Sakinis) 2020, on images from SIRM; Fan et al. 2020; non-commercial use",
        page="https://github.com/DengPingFan/Inf-Net",
        marker="lesion_masks",
        layout=layouts.covid_lesions,
        images=100,
        access="is a manual download: put the expert-labelled slices from {page} in images/ and "
        "lesion_masks/",
    ),
    "ovarian_ct": Source(
        title="Ovarian tumour CT of Guha et al.",
        credit="Guha et al. 2024; private",
        page="https://doi.org/10.3390/diagnostics14141567",
        marker="Malignant",
        layout=layouts.ovarian_ct,
        images=5_725,
        access="is private: ask the authors of {page} for it",
    ),
    "mmotu": Source(
        title="MMOTU (OTU_2d)",
        credit="Zhao et al. 2022; no licence is stated with the data",
        page="https://github.com/cv516Buaa/MMOTU_DS2Net",
        marker="train_cls.txt",
        layout=layouts.mmotu,
        images=1_469,
        access="is a manual download: get it from the Google Drive folder linked at {page}",
    ),
    "busi": Source(
        title="Breast Ultrasound Images Dataset (BUSI)",
        credit="Al-Dhabyani et al. 2020",
        page=f"{_KAGGLE}/aryashah2k/breast-ultrasound-images-dataset",
        marker="malignant",
        layout=layouts.busi,
        images=780,
        url=f"{_KAGGLE_ZIP}/aryashah2k/breast-ultrasound-images-dataset",
    ),
    "shenzhen": Source(
        title="Shenzhen Hospital chest X-ray set",
        credit="US National Library of Medicine and the hospital; Jaeger et al. 2014 and "
        "Candemir et al. 2014; keep within your research group",
        page=f"{_SHENZHEN}/index.html",
        marker="CXR_png",
        layout=layouts.shenzhen,
        images=662,
        url=_SHENZHEN,
        folders=("CXR_png", "Annotations/masks"),
        lung_masks=f"{_KAGGLE_ZIP}/yoctoman/shcxr-lung-mask",
    ),
    "covidx": Source(
        title="COVIDx CXR-4",
        credit="The COVID-Net initiative; each source keeps its own licence, some non-commercial",
        page=f"{_KAGGLE}/andyczhao/covidx-cxr2",
        marker="train.txt",
        layout=layouts.covidx,
        images=84_818,
        url=f"{_KAGGLE_ZIP}/andyczhao/covidx-cxr2?datasetVersionNumber=9",
        version="9",
    ),
    "cancer_net_bca": Source(
        title="Cancer-Net BCa",
        credit="The Cancer-Net initiative, arXiv:2211.05308, on images from ACRIN 6698",
        page=f"{_KAGGLE}/amytai/cancernet-bca",
        marker="CDIs_images_nifti",
        layout=layouts.cancer_net_bca,
        images=253,
        url=f"{_KAGGLE_ZIP}/amytai/cancernet-bca",
    ),
}


def how_to_get(name: str) -> str:
    source = SOURCES[name]
    return f"{source.title} {source.access.format(page=source.page)} and give --data {name}=FOLDER"


def _root(source: Source, folder: Path) -> Path:
    """Archives gain or lose a level of nesting, so look a few levels down for the marker."""
    any_case = "".join(f"[{c.lower()}{c.upper()}]" if c.isalpha() else c for c in source.marker)
    for depth in range(5):
        found = {path.parents[source.marker.count("/")] for path in folder.glob("*/" * depth + any_case)}
        roots = sorted(root for root in found if _DECOYS.isdisjoint(root.relative_to(folder).parts))
        if len(roots) > 1:
            raise InputError(
                f"{roots[0]} and {roots[1]} both look like {source.title}: give one, or list the images of "
                "both in a manifest.csv"
            )
        if roots:
            return roots[0]
    raise InputError(f"{folder} is not a copy of {source.title}: it has no {source.marker} or manifest.csv")


def list_copy(path: Path, name: str | None, reading: Reading | None = None) -> Listing:
    """A user's table or folder. That of a source is in its layout, unless it has a `manifest.csv`."""
    if name is None or not path.is_dir() or (path / "manifest.csv").exists():
        return list_images(path, reading)
    if reading not in (None, Reading()):
        raise InputError(f"{path}: 'read' is for your own table or folder, and {name} has a fixed layout")
    return Listing(SOURCES[name].layout(_root(SOURCES[name], path.absolute())), [], [], [])


def read_copy(path: Path, name: str | None, reading: Reading | None = None) -> pd.DataFrame:
    """The manifest of `list_copy`."""
    return list_copy(path, name, reading).rows


@contextmanager
def _online(name: str, by_hand: str = "") -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        cause = f"HTTP {error.response.status_code}" if error.response is not None else "no connection"
        raise InputError(
            f"Cannot download {SOURCES[name].title} ({cause}): run again to resume, {by_hand}or give a copy "
            f"with --data {name}=FOLDER"
        ) from error


def _fetch_archive(
    name: str, url: str, folder: Path, expected: str | None, check: Callable[[Path], object]
) -> str:
    """Unpack `url` as `folder`, which must pass `check`, and return the archive's SHA-256."""
    archive, rejected = Path(f"{folder}.zip"), Path(f"{folder}.rejected")
    if not archive.exists():
        with _online(name, f"or fetch {url} and save it as {archive}, "):
            download(url, archive)
    digest = sha256(archive)
    try:
        if digest != (expected or digest):
            raise InputError(f"its SHA-256 is not {expected}")
        if not zipfile.is_zipfile(archive):
            raise InputError("it is not a ZIP archive")
        unpack(archive, folder)
        check(folder)
    except InputError as error:
        archive.replace(rejected)
        raise InputError(
            f"The download of {SOURCES[name].title} was set aside as {rejected}: {error}"
        ) from None
    return digest


def _check_lung_masks(folder: Path) -> None:
    if not any(folder.rglob("*_mask.png")):
        raise InputError("the archive of lung masks has no file named *_mask.png")


def _fetch_files(name: str, folder: Path, expected: str | None) -> str:
    """Fill `folder` file by file, and return the SHA-256 of all the names and their own checksums."""
    source, digests = SOURCES[name], {}
    with whole(folder) as finished:
        # Kept under another name until it is complete, and kept after a failure, for the next run to resume.
        started = Path(f"{folder}.part")
        for part in source.folders:
            with _online(name):
                digests[part] = download_pictures(f"{source.url}/{part}", started / part)
        masks = source.lung_masks and _fetch_archive(
            name, source.lung_masks, started / "lung_masks", None, _check_lung_masks
        )
        digest = hashlib.sha256(json.dumps([digests, masks]).encode()).hexdigest()
        if digest != (expected or digest):
            raise InputError(
                f"The files of {source.title} differ from an earlier download, as their SHA-256 is not "
                f"{expected}: delete {started} to fetch them again, or {folder}.sha256 to accept them"
            )
        started.replace(finished)
    return digest


def _state(folder: Path) -> str:
    return files_fingerprint(sorted(map(str, folder.rglob("*"))), "")


def fetch(name: str) -> tuple[Path, str]:
    """A source's folder in the cache, downloaded on first use, and the SHA-256 of what was downloaded.

    Where the publisher gives no checksum, the first download with the right layout sets the one that later
    downloads must match. A folder that has changed since is replaced.
    """
    source = SOURCES[name]
    if not source.url:
        raise InputError(how_to_get(name))
    folder = cache_folder() / "data" / f"{name}-{source.version}"
    record, state = Path(f"{folder}.sha256"), Path(f"{folder}.state")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        recorded = record.read_text().strip() if record.exists() else None
        if recorded and state.exists() and state.read_text() == _state(folder):
            return folder, recorded
        expected = source.sha256 or recorded
        if source.folders:
            digest = _fetch_files(name, folder, expected)
        else:
            digest = _fetch_archive(name, source.url, folder, expected, partial(_root, source))
        write_text(record, digest + "\n")
        write_text(state, _state(folder))
    return folder, digest
