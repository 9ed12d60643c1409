"""Each class against the rest, at a threshold that was fixed on validation images."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from heatcheck.metrics.calibration import fit_threshold
from heatcheck.metrics.classification import Evaluation
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, Rows
from heatcheck.stats.bootstrap import Estimate
from heatcheck.study.outputs import Output
from heatcheck.study.runs import Run


class OperatingPoint(NamedTuple):
    """`threshold` is on the scaled probability; with folds, it is the mean of theirs."""

    label: str
    share: float
    threshold: float
    sensitivity: Estimate
    specificity: Estimate
    precision: Estimate
    average_precision: Estimate


def _chance(rows: pd.DataFrame, index: int) -> np.ndarray:
    return np.stack(rows.chances.tolist())[:, index]


def _point(results: Results, run: Run, index: int) -> OperatingPoint:
    parts = []
    for network in results.study.folds(run):
        known = results.decided(network, "validation", True)
        cut = fit_threshold(known.truth.to_numpy() == index, _chance(known, index))
        parts.append(results.decided(network, "test", True).assign(cut=cut))
    rows = pd.concat(parts).sort_values("id", kind="stable")
    chance, truth = _chance(rows, index), (rows.truth == index).to_numpy(int)
    called = (chance > rows.cut).to_numpy(int)
    scored = Evaluation(truth, called, np.column_stack([1 - chance, chance]), results.bootstrap(rows))
    return OperatingPoint(
        results.labels(run)[index],
        truth.mean(),
        rows.cut.mean(),
        scored.estimate("recall", 1),
        scored.estimate("recall", 0),
        scored.estimate("precision", 1),
        scored.estimate("average_precision", 1),
    )


def operating_points(results: Results, run: Run) -> list[OperatingPoint]:
    """Of the first seed. Of two classes only the second is a finding."""
    count = len(results.labels(run))
    return [_point(results, run, index) for index in range(count == 2, count)]


def thresholds(results: Results, spec: Output) -> Rows:
    for run in (run for run in results.classifiers(spec) if not spec.external):
        for one in operating_points(results, run):
            yield {
                "Model": results.variant_title(run),
                "Finding": one.label,
                "Share of images": one.share,
                "Threshold": one.threshold,
                "Sensitivity": Interval.of(one.sensitivity),
                "Specificity": Interval.of(one.specificity),
                "Precision": Interval.of(one.precision),
                "Average precision": Interval.of(one.average_precision),
            }
