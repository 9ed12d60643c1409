"""Named public data sets, and finding the images of a source or of a user's copy."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import requests
from filelock import FileLock

from heatcheck.data import layouts
from heatcheck.data.download import download, sha256, unpack
from heatcheck.data.manifest import from_table
from heatcheck.errors import InputError
from heatcheck.files import cache_folder, write_text


@dataclass(frozen=True)
class Source:
    """`marker` is a path that exists under the root of the layout. Without `url`, a login is needed."""

    title: str
    credit: str
    page: str
    marker: str
    layout: Callable[[Path], pd.DataFrame]
    images: int
    url: str | None = None
    version: str = ""
    sha256: str | None = None


SOURCES = {
    "radiography": Source(
        title="COVID-19 Radiography Database",
        credit="Chowdhury et al. 2020 and Rahman et al. 2021; academic, non-commercial use",
        page="https://www.kaggle.com/datasets/tawsifurrahman/covid19-radiography-database",
        marker="Lung_Opacity/images",
        layout=layouts.radiography,
        images=21_165,
        url="https://www.kaggle.com/api/v1/datasets/download/tawsifurrahman/covid19-radiography-database"
        "?datasetVersionNumber=5",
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
}


def how_to_get(name: str) -> str:
    source = SOURCES[name]
    return f"{source.title} needs a login: get it from {source.page} and give --data {name}=FOLDER"


def _root(source: Source, folder: Path) -> Path:
    """Archives gain or lose a level of nesting, so look a few levels down for the marker."""
    for depth in range(4):
        if found := sorted(p for p in folder.glob("*/" * depth + source.marker) if "__MACOSX" not in p.parts):
            return found[0].parents[len(Path(source.marker).parts) - 1]
    raise InputError(f"{folder} is not a copy of {source.title}: it has no {source.marker} or manifest.csv")


def read_copy(path: Path, name: str | None) -> pd.DataFrame:
    """The manifest of a table, of a folder with a `manifest.csv`, or of a folder in a source's layout."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if path.suffix.lower() == ".zip":
        raise InputError(f"{path} is an archive: unpack it and give the folder")
    table = path / "manifest.csv" if path.is_dir() else path
    if table.exists():
        return from_table(table)
    if name is None:
        raise InputError(f"{path} has no manifest.csv: a table with the columns image and label is needed")
    return SOURCES[name].layout(_root(SOURCES[name], path))


def fetch(name: str) -> tuple[Path, str]:
    """A source's folder in the cache, downloaded on first use, and the SHA-256 of its archive.

    Where the publisher gives no checksum, the first archive with the right layout sets the one that later
    downloads must match.
    """
    source = SOURCES[name]
    if not source.url:
        raise InputError(how_to_get(name))
    folder = cache_folder() / "data" / f"{name}-{source.version}"
    archive, record = Path(f"{folder}.zip"), Path(f"{folder}.sha256")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if folder.exists() and record.exists():
            return folder, record.read_text().strip()
        if not archive.exists():
            try:
                download(source.url, archive)
            except requests.RequestException as error:
                cause = (
                    f"HTTP {error.response.status_code}" if error.response is not None else "no connection"
                )
                raise InputError(
                    f"Cannot download {source.title} ({cause}): run again to resume, or fetch {source.url} "
                    f"and save it as {archive}, or give a copy with --data {name}=FOLDER"
                ) from error
        digest = sha256(archive)
        expected = source.sha256 or (record.read_text().strip() if record.exists() else digest)
        if digest != expected or not zipfile.is_zipfile(archive):
            rejected = archive.replace(f"{folder}.rejected")
            cause = f"its SHA-256 is not {expected}" if digest != expected else "it is not a ZIP archive"
            raise InputError(f"The download of {source.title} was set aside as {rejected}: {cause}")
        try:
            unpack(archive, folder)
            _root(source, folder)
        except InputError as error:
            raise InputError(
                f"{error}; it was set aside as {archive.replace(f'{folder}.rejected')}"
            ) from None
        write_text(record, digest + "\n")
    return folder, digest
