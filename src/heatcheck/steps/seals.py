"""Checksums of a study's cache, whose plain arrays would not show damage. What is damaged is made again."""

import zlib
from functools import partial, reduce
from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.files import write_text
from heatcheck.terminal import say


def _seal(path: Path) -> Path:
    return path.with_name(f".{path.name}.crc")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return str(reduce(lambda crc, part: zlib.crc32(part, crc), iter(partial(file.read, 1 << 20), b""), 0))


def _intact(path: Path) -> bool:
    """Removes the file if not."""
    if _seal(path).exists() and _seal(path).read_bytes() != _checksum(path).encode():
        path.unlink(missing_ok=True)
        return False
    return True


def _cached(paths: list[str]) -> list[Path]:
    return [path for path in map(Path, paths) if path.parent.name == "cache"]


def unseal(outputs: list[str]) -> None:
    for path in _cached(outputs):
        _seal(path).unlink(missing_ok=True)


def seal(outputs: list[str]) -> None:
    for path in _cached(outputs):
        write_text(_seal(path), _checksum(path))


def verify(inputs: list[str]) -> None:
    if damaged := [str(path.resolve()) for path in _cached(inputs) if not _intact(path)]:
        raise InputError(f"Damaged, and now removed: {', '.join(damaged)}. Run again to rebuild.")


def discard_damaged(cache: Path) -> None:
    """Before a run is planned. Only a file that was written to since its last check is read."""
    for path in cache.glob("[!.]*"):
        if _seal(path).exists() and path.stat().st_mtime_ns > _seal(path).stat().st_mtime_ns:
            if _intact(path):
                _seal(path).touch()
            else:
                say(f"{path} was damaged, and is made again when it is needed.")
