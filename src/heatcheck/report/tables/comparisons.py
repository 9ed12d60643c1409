"""Tables of paired tests between classifiers."""

from itertools import combinations
from typing import Any

from heatcheck.metrics.classification import PER_CLASS, TITLES
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, PValue, Rows, with_holm
from heatcheck.stats.paired import corrected_t, mcnemar, paired_t
from heatcheck.study.outputs import Output
from heatcheck.study.runs import Run


def _pairs(results: Results, spec: Output) -> list[tuple[Run, Run]]:
    """Models against each other, then each of a model's other classifiers against its first."""
    firsts = {name: results.study.repeats(name)[0] for name in results.models(spec)}
    pairs = [(b, a) for a, b in combinations(firsts.values(), 2) if results.data(a) == results.data(b)]
    return pairs + [(run, firsts[run.model]) for run in results.classifiers(spec) if run != firsts[run.model]]


def accuracies(results: Results, spec: Output) -> Rows:
    rows = []
    for pair in _pairs(results, spec):
        right = [one.truth == one.predicted for one in map(results.evaluation, pair)]
        test = paired_t(right[0], right[1], results.decided(pair[0]).group.to_numpy())
        row = {
            "Model": results.variant_title(pair[0]),
            "Against": results.variant_title(pair[1]),
            "Accuracy gain": Interval(test.difference, test.low, test.high),
            "t": test.t,
            "p, t-test": PValue(test.p),
            "p, McNemar": PValue(mcnemar(*right)),
        }
        if differences := results.by_fold(*(results.address(run, "accuracy") for run in pair)):
            row["p, over folds"] = PValue(corrected_t(differences, len(results.study.folds(pair[0]))).p)
        rows.append(row)
    yield from with_holm(rows)


def deciders(results: Results, spec: Output) -> Rows:
    """PLI against its network, and the cost of its map against that of each of `against`."""
    rows: list[dict[str, Any]] = []
    for run in (run for run in results.classifiers(spec) if run.on == "pli"):
        network, positive = run._replace(on=""), results.classes(run.model)[1]
        compared = {
            TITLES[name]: [
                results.address(one, name, label=positive if name in PER_CLASS else None)
                for one in (run, network)
            ]
            for name in spec.metrics or ["accuracy", "precision", "recall", "f1"]
        }
        for method in (one for one in spec.against if {"pli", one} <= set(results.methods(run.model, spec))):
            title = f"Seconds a map, against {results.method_title(run.model, method)}"
            compared[title] = [results.address(network, "seconds", method=one) for one in ("pli", method)]
        for title, pair in compared.items():
            gain = results.difference(*pair)
            rows.append(
                {
                    "Model": results.title(run.model),
                    "Metric": title,
                    "PLI": Interval.of(results.measure(pair[0])),
                    "Network": Interval.of(results.measure(pair[1])),
                    "Difference": Interval.of(gain),
                    "p": PValue(gain.p_value),
                }
            )
    yield from with_holm(rows)
