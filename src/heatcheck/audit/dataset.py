"""All the checks that need no model."""

import pandas as pd

from heatcheck.audit.findings import Finding
from heatcheck.audit.leakage import leakage, left_out
from heatcheck.audit.neighbours import blocked_folds
from heatcheck.audit.shortcuts import shortcuts
from heatcheck.data.duplicates import Copies
from heatcheck.data.grouping import blocks, join, known_keys, near_copies
from heatcheck.data.series import suggested_block
from heatcheck.data.thumbnails import Thumbnails


def audit(
    manifest: pd.DataFrame,
    thumbnails: Thumbnails,
    split: pd.DataFrame | None = None,
    *,
    copies: Copies | None = None,
    seed: int = 0,
    workers: int = 1,
) -> list[Finding]:
    """Audit what `inspection.inspect` returns, with the manifest's own split or else a study's `split`.

    That has a row for each of the manifest's, with `split`, `group` and perhaps `fold`. `copies` saves the
    search for them.
    """
    copies, keys = copies or near_copies(manifest, thumbnails), known_keys(manifest)
    given = manifest.split.replace("", "train")
    rows = manifest.assign(id=manifest.index, side=given, unit=join(keys, copies.pairs))
    mended = []
    if split is not None:
        sides = split.split
        mended = [left_out(rows.id[sides == "unused"])] * bool(manifest.split.any())
        if "fold" in split:
            sides = sides.mask(sides == "test", split.fold.map("fold {:.0f}".format))
        rows = rows.assign(side=sides, dealt=split.group)
        keys.append(split.group.astype(str))
    # Slices of one patient would let a probe recognise the patient, and pass that off as a shortcut.
    if size := suggested_block(manifest, thumbnails):
        keys.append(blocks(manifest.image, size).where(manifest.patient_id == "", ""))
    return [
        *leakage(rows, copies),
        *mended,
        blocked_folds(rows, thumbnails, seed),
        *shortcuts(rows.assign(unit=join(keys, copies.pairs)), thumbnails, seed, workers),
    ]
