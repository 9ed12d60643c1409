"""Sharing a machine's GPUs among local jobs, one each. On a cluster the scheduler does that."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from filelock import FileLock, Timeout

from heatcheck.files import cache_folder

_VISIBLE = "CUDA_VISIBLE_DEVICES"


def visible() -> list[str]:
    """The GPUs that this process may use, found without starting CUDA."""
    if _VISIBLE in os.environ:
        names = (name.strip() for name in os.environ[_VISIBLE].split(","))
        return list(takewhile(lambda name: name and not name.startswith("-"), names))
    if not shutil.which("nvidia-smi"):
        return []
    asked = subprocess.run(
        ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"], capture_output=True, text=True
    )
    return [] if asked.returncode else asked.stdout.split()


def show_only(name: str) -> None:
    os.environ[_VISIBLE] = name


def claim(names: Sequence[str]) -> FileLock:
    """Wait for a GPU that no job of this user has, in any run, and hide the others. The lock is held."""
    while True:
        for name in names:
            lock = FileLock(cache_folder() / "gpus" / f"{socket.gethostname()}-{name.replace('/', '-')}.lock")
            with suppress(Timeout):
                lock.acquire(blocking=False)
                show_only(name)
                return lock
        time.sleep(1)
