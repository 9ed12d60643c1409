"""Progress for the person at the terminal, kept apart from what libraries log."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tqdm import tqdm

_screen: TextIO | None = None
_job = ""
_IN_A_FILE = {
    "delay": 60,
    "mininterval": 60,
    "miniters": 1,
    "bar_format": "{desc}: {n_fmt} of {total_fmt}, {remaining} left\n",
}


def divert(log: Path, job: str = "") -> None:
    """Send all output to `log`, TensorFlow's C++ included. Only `say` and `progress` still show."""
    global _screen, _job
    _screen, _job = os.fdopen(os.dup(2), "w", buffering=1), f"{job}: " if job else ""
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)


@contextmanager
def errors_to(log: Path) -> Iterator[None]:
    """Processes started in this block write their standard error to `log`."""
    screen = os.dup(2)
    with log.open("w") as file:
        os.dup2(file.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(screen, 2)
        os.close(screen)


def say(message: str) -> None:
    """Show a line, and log it if output is diverted."""
    screen = _screen or sys.stderr
    clear_bar = "\r\033[K" if screen.isatty() else ""
    screen.write(f"{clear_bar}{_job}{message}\n")
    if _screen:
        print(message, flush=True)


def progress(items: Iterable[Any] | None, what: str, **options: Any) -> tqdm:
    """A bar with the time left. When the screen is a file, it is a line a minute."""
    screen = _screen or sys.stderr
    pace = {"delay": 1, "leave": False} if screen.isatty() else _IN_A_FILE
    return tqdm(items, desc=_job + what, file=screen, dynamic_ncols=True, **pace, **options)
