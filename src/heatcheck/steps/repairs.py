"""Mending the caches before a run relies on them."""

from collections.abc import Iterable
from pathlib import Path

from heatcheck.data.sources import fetch
from heatcheck.files import read_json
from heatcheck.folder import Folder
from heatcheck.steps.locks import if_free
from heatcheck.steps.seals import discard_damaged


def check_cache(folder: Path) -> None:
    """Unless another run is writing there."""
    if folder.exists():
        with if_free(str(folder)) as free:
            if free:
                discard_damaged(Folder(folder).cache)


def restore_downloads(folder: Path, sets: Iterable[str]) -> None:
    """What an earlier run downloaded lies outside the results, and may have been cleared away since."""
    for name in sets:
        if (record := Folder(folder).source(name) / "source.json").exists() and read_json(record)["sha256"]:
            fetch(read_json(record)["source"])
