"""Look for leakage and shortcuts in a data set, as the study has split it."""

from pathlib import Path

import numpy as np

from heatcheck.audit.dataset import audit
from heatcheck.audit.findings import save
from heatcheck.files import read_csv


def run(
    *,
    manifest: Path,
    fingerprints: Path,
    split: Path,
    seed: int,
    workers: int,
    findings: Path,
) -> None:
    found = audit(read_csv(manifest), np.load(fingerprints), read_csv(split), seed=seed, workers=workers)
    save(findings, found)
