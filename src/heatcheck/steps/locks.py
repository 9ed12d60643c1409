"""Locks that end with their process. Snakemake's own outlives a kill, and refuses the run that resumes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

_FOLDER = Path(".snakemake/heatcheck-locks")
_held: list[FileLock] = []


def _lock(name: str) -> FileLock:
    return FileLock(_FOLDER / name.replace("/", "-"))


@contextmanager
def if_free(name: str) -> Iterator[bool]:
    """Whether the lock could be had for the block."""
    lock = _lock(name)
    with suppress(Timeout):
        lock.acquire(blocking=False)
    yield lock.is_locked
    lock.release()


def hold(name: str, *, wait: bool) -> None:
    """Keep the lock until this process ends."""
    _held.append(_lock(name))
    try:
        _held[-1].acquire(blocking=wait)
    except Timeout:
        sys.exit(
            f"Error: another run is writing {Path(name).resolve()}. Wait for it, or choose another --out."
        )
