"""Verdicts on a paper's claims."""

from typing import Any

import numpy as np
import pandas as pd

from heatcheck.report.results import Results
from heatcheck.report.stored import UnmeasuredError
from heatcheck.stats.bootstrap import Estimate
from heatcheck.stats.paired import holm
from heatcheck.study.outputs import Claim

COLUMNS = ["claim", "paper_value", "value", "low", "high", "basis", "verdict", "note"]
NOT_TESTABLE = "not testable"
_SEEDS_TO_RANK = 3


def judge_value(low: float, high: float, paper: float, margin: float) -> str:
    if paper - margin <= low and high <= paper + margin:
        return "agrees"
    return "differs" if high < paper - margin or low > paper + margin else "inconclusive"


def judge_ranking(difference: float, p: float) -> str:
    return "inconclusive" if not p < 0.05 else "agrees" if difference > 0 else "differs"


def judge_non_inferiority(low: float, high: float, margin: float) -> str:
    return "agrees" if low > -margin else "differs" if high < -margin else "inconclusive"


def _estimate(claim: Claim, results: Results) -> Estimate:
    if claim.untestable or not claim.of:
        raise UnmeasuredError(claim.untestable)
    return results.difference(claim.of, claim.other) if claim.other else results.measure(claim.of)


def _trained(claim: Claim) -> bool:
    """Whether the claim's number would change with the training seed."""
    return bool(
        claim.of and (claim.of.model or claim.of.sweep) and claim.of.metric not in ("parameters", "seconds")
    )


def _obstacle(claim: Claim, estimate: Estimate, results: Results) -> str | None:
    """Why a number that was measured still supports no verdict."""
    if results.basis == "synthetic":
        return "Synthetic data gives no verdict."
    if np.isnan(estimate.interval).any():
        return "Too few independent images for an interval."
    if not _trained(claim):
        return None
    sides = [results.runs_behind(quantity) for quantity in (claim.of, claim.other) if quantity]
    # That a setting keeps a network from learning is a sweep's very finding.
    needed = any if claim.of and claim.of.sweep else all
    if not needed(all(map(results.learnt, runs)) for runs in sides):
        failed = next(run for runs in sides for run in runs if not results.learnt(run))
        return f"{results.variant_title(failed._replace(on=''))} did not beat chance on validation images."
    if len({runs[0].model for runs in sides}) > 1 and estimate.seeds < _SEEDS_TO_RANK:
        return (
            f"Comparing models takes {_SEEDS_TO_RANK} seeds or folds of each; this run has {estimate.seeds}."
        )
    return None


def _row(claim: Claim, results: Results) -> dict[str, Any]:
    """A claim's row. A ranking gets its `p` here, and its verdict once all rankings are known."""
    row = {"claim": claim.claim, "paper_value": claim.paper, "verdict": NOT_TESTABLE, "p": np.nan}
    try:
        estimate = _estimate(claim, results)
    except UnmeasuredError as reason:
        return row | {"notes": [str(reason), claim.note]}
    low, high = estimate.interval
    row |= {"value": estimate.value, "low": low, "high": high}
    if obstacle := _obstacle(claim, estimate, results):
        return row | {"notes": [obstacle, claim.note]}
    notes = [claim.note]
    if claim.exceeds and claim.exceeds.metric == "parameters":  # a count, with no sampling error to test
        row["verdict"] = "agrees" if estimate.value > 0 else "differs"
    elif claim.margin is None or claim.exceeds:
        row["p"] = estimate.p_value
    elif claim.paper is None or claim.matches:
        row["verdict"] = judge_non_inferiority(low, high, claim.margin)
        notes.append(f"Non-inferiority margin {claim.margin:g}.")
    else:
        row["verdict"] = judge_value(low, high, claim.paper, claim.margin)
        notes.append(f"Margin {claim.margin:g}.")
    if _trained(claim) and estimate.seeds < _SEEDS_TO_RANK:
        notes.append("The interval omits training variance.")
    return row | {"notes": notes}


def judge(results: Results) -> pd.DataFrame:
    """One row of `COLUMNS` for each claim of the study."""
    rows = [_row(claim, results) for claim in results.study.claims]
    for row, p in zip(rows, holm([row["p"] for row in rows]), strict=True):
        if not np.isnan(p):
            row["verdict"] = judge_ranking(row["value"], p)
            row["notes"].append(f"Paired difference, Holm-adjusted p = {p:.2g}.")
        row |= {"basis": results.basis, "note": " ".join(filter(None, row["notes"]))}
    return pd.DataFrame(rows, columns=COLUMNS)
