"""Without patient ids: does a probe score higher when a split may separate neighbouring files?"""

import re

import numpy as np
import pandas as pd

from heatcheck.audit.findings import MARGIN, Finding, Picture, measured
from heatcheck.audit.probe import (
    FOLDS,
    MOST_IMAGES,
    balanced_accuracy,
    kernel,
    out_of_fold,
    random_folds,
    scores,
    testable,
)
from heatcheck.data.series import anonymous
from heatcheck.data.thumbnails import Thumbnails, shrunk
from heatcheck.stats.bootstrap import Bootstrap, Estimate, over_seeds

_HEAD: dict = {"check": "blocked_folds", "section": "Leakage", "title": "Random against blocked folds"}
_RUNS_A_FOLD, _DRAWS = 4, 5


def _in_blocks(rows: pd.DataFrame) -> pd.DataFrame:
    """Each class in the order of its file numbers, cut into folds. Of a long fold, only the start is kept."""
    rows = rows.sort_values(
        "image", key=lambda names: names.map(lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))
    )
    by_class = rows.groupby("label")
    rows = rows.assign(fold=by_class.cumcount() * FOLDS // by_class.id.transform("size"))
    rows = rows.groupby(["label", "fold"]).head(max(2, MOST_IMAGES // (FOLDS * by_class.ngroups)))
    by_fold = rows.groupby(["label", "fold"])
    run = by_fold.ngroup() * _RUNS_A_FOLD + by_fold.cumcount() * _RUNS_A_FOLD // by_fold.id.transform("size")
    return rows.assign(run=run, fold=rows.groupby("unit").fold.transform("first"))


def _inflated(gap: Estimate) -> bool:
    return bool(gap.value >= MARGIN and gap.interval[0] > 0)


def _alike(rows: pd.DataFrame, similarities: np.ndarray) -> list[list[Picture]]:
    """The neighbours that are most alike without being copies, from different runs."""
    pairs = rows[:-1].assign(next=rows.id[1:].to_numpy(), likeness=similarities.diagonal(1))
    pairs = pairs[(np.diff(rows.unit) != 0) & (np.diff(rows.run) == 0)]
    best = pairs.sort_values("likeness", ascending=False).drop_duplicates("run")[:4]
    return [[Picture(id=row.id), Picture(id=row.next, caption="the next file")] for row in best.itertuples()]


def blocked_folds(manifest: pd.DataFrame, thumbnails: Thumbnails, seed: int) -> Finding:
    """`unit` numbers the patients and copies, and `dealt`, if present, the groups of a study's split."""
    unknown = anonymous(manifest)
    if (rows := testable(unknown)).empty or rows.label.value_counts().min() < 2 * FOLDS:
        reason = (
            "it needs two classes of images without a patient id"
            if len(unknown)
            else "every image has a patient id"
        )
        return Finding(**_HEAD, sentence=f"Not tested: {reason}.")
    rows = _in_blocks(rows)
    truth, bootstrap = pd.factorize(rows.label, sort=True)[0], Bootstrap(rows.run, 1000, seed)
    similarities = kernel(shrunk(thumbnails[rows.id], 32))

    def accuracy(folds: np.ndarray) -> Estimate:
        scored = scores(out_of_fold(similarities, folds), truth[:, None], truth.max() + 1)
        return balanced_accuracy(truth, scored[:, 0].argmax(axis=1), bootstrap)

    def at_random(groups: pd.Series) -> Estimate:
        """Over several draws of the folds, as one draw can differ from another by the whole margin."""
        draws = [accuracy(random_folds(groups.to_numpy(), seed + draw)) for draw in range(_DRAWS)]
        return over_seeds(draws, seed)

    mixed, blocked = at_random(rows.unit), accuracy(rows.fold.to_numpy())
    flagged = found = _inflated(mixed - blocked)
    sentence = (
        f"On {len(rows):,} images without a patient id, a simple classifier has a balanced accuracy of "
        f"{mixed.value:.0%} in random folds, and {blocked.value:.0%} when neighbouring files stay together."
    )
    if found and "dealt" in rows and rows.dealt.nunique() < rows.unit.nunique():
        ours = at_random(rows.dealt)
        flagged = _inflated(ours - blocked)
        sentence += f" With this study's blocks it has {ours.value:.0%}, which is "
        sentence += "still clearly higher." if flagged else "not clearly higher."
    proves = (
        "Neighbouring files are probably of one patient or one source, so a random split tests on what it "
        "trained on. Give patient ids, or a longer block in the study file. Blocks only approximate "
        "patients."
        if found
        else "The gap is not clear. Images of one patient would still go unnoticed if their "
        "numbers lie far apart."
    )
    return Finding(
        **_HEAD,
        sentence=sentence,
        proves=proves,
        flagged=flagged,
        **measured(mixed - blocked),
        pictures=_alike(rows, similarities) if found else [],
    )
