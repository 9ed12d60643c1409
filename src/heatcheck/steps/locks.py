"""Locks that end with their process. Snakemake's own outlives a kill, and refuses the run that resumes."""

import sys
from pathlib import Path

from filelock import FileLock, Timeout

_FOLDER = Path(".snakemake/heatcheck-locks")
_held: list[FileLock] = []


def hold(name: str, *, wait: bool) -> None:
    """Keep the lock until this process ends."""
    _held.append(FileLock(_FOLDER / name.replace("/", "-")))
    try:
        _held[-1].acquire(blocking=wait)
    except Timeout:
        sys.exit(
            f"Error: another run is writing {Path(name).resolve()}. Wait for it, or choose another --out."
        )
