"""Opening every file of a manifest once, before anything depends on it."""

import hashlib
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from heatcheck.data.duplicates import SIDE, fingerprint
from heatcheck.data.images import read_image
from heatcheck.data.manifest import FILE_COLUMNS
from heatcheck.errors import InputError
from heatcheck.parallel import each


class _Opened(NamedTuple):
    problems: list[str]
    facts: tuple | None = None
    fingerprint: np.ndarray | None = None


def _open(row: Any) -> _Opened:
    problems, pixels = [], {}
    for column in FILE_COLUMNS:
        try:
            if getattr(row, column):
                pixels[column] = read_image(getattr(row, column))
        except InputError as error:
            problems.append(str(error))
    if problems:
        return _Opened(problems)
    image = pixels["image"]
    return _Opened([], (*image.shape, hashlib.sha256(image.tobytes()).hexdigest()[:24]), fingerprint(image))


def inspect(manifest: pd.DataFrame, threads: int) -> tuple[pd.DataFrame, np.ndarray]:
    """The manifest with each image's size and pixel digest, and the fingerprints that find copies.

    Raises one `InputError` that lists every file that cannot be read.
    """
    problems, facts = [], []
    prints = np.zeros((len(manifest), SIDE * SIDE), np.float16)
    for index, opened in enumerate(each(_open, list(manifest.itertuples()), threads, "checking files")):
        problems += opened.problems
        facts.append(opened.facts)
        prints[index] = opened.fingerprint
    if problems:
        raise InputError("\n  ".join([f"{len(problems)} of the files cannot be read:", *problems]))
    return manifest.join(pd.DataFrame(facts, columns=["height", "width", "digest"])), prints
