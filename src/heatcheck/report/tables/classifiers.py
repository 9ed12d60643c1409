"""Tables of how well the models classify."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from heatcheck.metrics.classification import PER_CLASS, TITLES
from heatcheck.report.results import STRATEGIES, Results, UnmeasuredError
from heatcheck.report.table import Interval, PValue, with_holm
from heatcheck.stats.paired import mcnemar, paired_t
from heatcheck.study.outputs import GridTable, Quantity
from heatcheck.study.study import Run

Rows = Iterator[dict[str, Any]]


def _cells(results: Results, run: Run, metrics: Sequence[str], **where: Any) -> dict[str, Interval]:
    address = {"model": run.model, "balancing": run.balancing, **where}
    return {TITLES[name]: Interval.of(results.measure(Quantity(metric=name, **address))) for name in metrics}


def grid(results: Results, spec: GridTable) -> Rows:
    for strategy, title in STRATEGIES.items():
        cells = {
            results.title(name): _cells(results, Run(name, strategy), [spec.metric])[TITLES[spec.metric]]
            if strategy in model.balancing
            else None
            for name, model in results.study.models.items()
        }
        if any(cells.values()):
            yield {"Balancing": title} | cells


def classification(results: Results, spec: Any) -> Rows:
    for run in results.study.variants:
        runs = results.study.repeats(run.model, run.balancing)
        yield {
            "Model": results.variant_title(run),
            "Seeds": len(runs),
            **_cells(results, run, ["accuracy", "balanced_accuracy", "f1", "mcc", "auc"]),
            "Validation balanced accuracy": Interval.of(results.validation_score(runs)),
        }


def per_class(results: Results, spec: Any) -> Rows:
    for run in results.study.variants:
        for index, label in enumerate(results.classes(run.model)):
            count = int(np.sum(results.evaluation(run).truth == index))
            row = {"Model": results.variant_title(run), "Class": label, "Test images": count}
            yield row | _cells(results, run, PER_CLASS, label=label)


def calibration(results: Results, spec: Any) -> Rows:
    def scaled(runs: list[Run], metric: str) -> Interval:
        return Interval.of(
            results.pooled(runs, lambda run: results.evaluation(run, "test", True).estimate(metric))
        )

    for variant in results.study.variants:
        runs = results.study.repeats(variant.model, variant.balancing)
        yield {
            "Model": results.variant_title(variant),
            **_cells(results, variant, ["brier", "ece"]),
            "Temperature": float(np.mean([results.decision(run).temperature for run in runs])),
            **{f"{TITLES[metric]}, scaled": scaled(runs, metric) for metric in ("brier", "ece")},
        }


def comparisons(results: Results, spec: Any) -> Rows:
    """Models against each other, then each strategy against its model's first."""
    study = results.study
    firsts = {name: study.repeats(name)[0] for name in study.models}
    pairs = [
        (b, a)
        for a, b in combinations(firsts.values(), 2)
        if study.data_of(a.model) == study.data_of(b.model)
    ]
    pairs += [(run, firsts[run.model]) for run in study.variants if run != firsts[run.model]]
    rows = []
    for pair in pairs:
        right = [one.truth == one.predicted for one in map(results.evaluation, pair)]
        test = paired_t(
            right[0], right[1], results.images(study.data_of(pair[0].model), "test").group.to_numpy()
        )
        rows.append(
            {
                "Model": results.variant_title(pair[0]),
                "Against": results.variant_title(pair[1]),
                "Accuracy gain": Interval(test.difference, test.low, test.high),
                "t": test.t,
                "p, t-test": PValue(test.p),
                "p, McNemar": PValue(mcnemar(*right)),
            }
        )
    yield from with_holm(rows)


def external(results: Results, spec: Any) -> Rows:
    for name, settings in results.study.external.items():
        for run in (run for run in results.study.variants if run.model in settings.models):
            row: dict[str, Any] = {"Set": name, "Model": results.variant_title(run)}
            try:
                row["Images"] = len(results.external_evaluation(run, name).truth)
            except UnmeasuredError as reason:
                yield row | {"Not tested": str(reason)}
                continue
            rule = results.decision(run, name)
            metrics = ["accuracy", "balanced_accuracy", "f1", "auc", "brier", "ece"]
            yield row | _cells(results, run, metrics, external=name) | {
                "Temperature": rule.temperature,
                "Threshold": rule.threshold,
            }  # fmt: skip
