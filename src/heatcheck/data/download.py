"""Fetching archives and listed pictures: resumed, checksummed and unpacked."""

import hashlib
import html
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry

from heatcheck.errors import InputError
from heatcheck.files import whole
from heatcheck.parallel import each
from heatcheck.terminal import progress

_TIMEOUT = (15, 60)


def _get(url: str, **options: Any) -> requests.Response:
    """A host that limits its rate is asked again, after as long as it says, up to two minutes."""
    patience = Retry(
        connect=0,
        read=0,
        status=3,
        status_forcelist=[429],
        backoff_factor=1,
        retry_after_max=120,
        raise_on_status=False,
    )
    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=patience))
    return session.get(url, timeout=_TIMEOUT, **options)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, target: Path) -> None:
    """Save `url` as `target`, continuing what an interrupted call left in `target`.part."""
    part = target.with_name(f"{target.name}.part")
    have = part.stat().st_size if part.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={have}-"} if have else {})
    with _get(url, headers=headers, stream=True) as reply:
        if not (have and reply.status_code == requests.codes.range_not_satisfiable):
            reply.raise_for_status()
            have = have if reply.status_code == requests.codes.partial_content else 0
            total = have + int(reply.headers.get("Content-Length", 0))
            bar = progress(None, target.name, initial=have, total=total or None, unit="B", unit_scale=True)
            with bar, part.open("ab" if have else "wb") as file:
                for chunk in reply.iter_content(1 << 16):
                    bar.update(file.write(chunk))
    part.replace(target)


def download_pictures(url: str, folder: Path) -> dict[str, str]:
    """Save the PNG files that `url`/index.html links to and `folder` lacks. Gives each name's SHA-256."""
    reply = _get(f"{url}/index.html")
    reply.raise_for_status()
    links = re.findall(r"""href=['"]([^'"]+\.png)['"]""", reply.text, re.IGNORECASE)
    # Only a link's last part is used, so a page chooses neither the host nor the place on disk.
    names = sorted({re.split(r"[/\\:]", unquote(html.unescape(link)))[-1] for link in links})
    if not names:
        raise InputError(f"{url}/index.html lists no PNG file")
    folder.mkdir(parents=True, exist_ok=True)

    def save(name: str) -> str:
        address, target = f"{url}/{quote(name)}", folder / name
        if not target.exists():
            download(address, target)
        content = target.read_bytes()
        if not content.startswith(b"\x89PNG"):
            target.unlink()
            raise InputError(f"{address} gave something other than a PNG file: run again to resume")
        return hashlib.sha256(content).hexdigest()

    return dict(zip(names, each(save, names, 4, f"downloading {folder.name}"), strict=True))


def unpack(archive: Path, folder: Path) -> None:
    """Extract a ZIP. `zipfile` checks each member's CRC and keeps every name inside the folder."""
    try:
        with zipfile.ZipFile(archive) as file, whole(folder) as scratch:
            scratch.mkdir()
            for member in progress(file.infolist(), f"unpacking {archive.name}", unit="file"):
                file.extract(member, scratch)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"{archive} is not a whole ZIP archive ({error})") from None
