"""Fetching an archive once: resumed, checksummed and unpacked into the cache."""

import hashlib
import zipfile
from pathlib import Path

import requests

from heatcheck.errors import InputError
from heatcheck.files import whole
from heatcheck.terminal import progress


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, target: Path) -> None:
    """Save `url` as `target`, continuing what an interrupted call left in `target`.part."""
    part = target.with_name(f"{target.name}.part")
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with requests.get(url, headers=headers, stream=True, timeout=(15, 60)) as reply:
        if not (have and reply.status_code == requests.codes.range_not_satisfiable):
            reply.raise_for_status()
            have = have if reply.status_code == requests.codes.partial_content else 0
            total = have + int(reply.headers.get("Content-Length", 0))
            bar = progress(None, target.name, initial=have, total=total or None, unit="B", unit_scale=True)
            with bar, part.open("ab" if have else "wb") as file:
                for chunk in reply.iter_content(1 << 16):
                    bar.update(file.write(chunk))
    part.replace(target)


def unpack(archive: Path, folder: Path) -> None:
    """Extract a ZIP. `zipfile` checks each member's CRC and keeps every name inside the folder."""
    try:
        with zipfile.ZipFile(archive) as file, whole(folder) as scratch:
            scratch.mkdir()
            for member in progress(file.infolist(), f"unpacking {archive.name}", unit="file"):
                file.extract(member, scratch)
    except zipfile.BadZipFile as error:
        raise InputError(f"{archive} is not a whole ZIP archive ({error})") from None
