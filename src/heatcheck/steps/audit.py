"""Look for leakage and shortcuts in a data set, as the study has split it."""

from pathlib import Path

import numpy as np

from heatcheck.audit.dataset import audit
from heatcheck.audit.findings import save
from heatcheck.data.duplicates import Copies
from heatcheck.data.thumbnails import Thumbnails
from heatcheck.files import read_csv


def run(
    *,
    manifest: Path,
    thumbnails: Path,
    split: Path,
    copies: Path,
    seed: int,
    workers: int,
    findings: Path,
) -> None:
    rows, small, known = read_csv(manifest), Thumbnails.stored(thumbnails), Copies(**np.load(copies))
    save(findings, audit(rows, small, read_csv(split), copies=known, seed=seed, workers=workers))
