"""Tables of how well the models classify."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from heatcheck.metrics.classification import TITLES
from heatcheck.report.results import Results
from heatcheck.report.stored import STRATEGIES, UnmeasuredError
from heatcheck.report.table import Interval, Rows
from heatcheck.study.outputs import Output
from heatcheck.study.runs import Run


def cells(results: Results, run: Run, metrics: Sequence[str], **where: Any) -> dict[str, Interval]:
    return {
        TITLES[name]: Interval.of(results.measure(results.address(run, name, **where))) for name in metrics
    }


def _repeats(results: Results, run: Run) -> list[Run]:
    return results.study.repeats(run.model, run.balancing, run.on)


def _decisions(results: Results, run: Run) -> pd.DataFrame:
    """Temperature and threshold of each seed and fold."""
    networks = [network for one in _repeats(results, run) for network in results.study.folds(one)]
    return pd.DataFrame(map(results.decision, networks))


def grid(results: Results, spec: Output) -> Rows:
    metric = (spec.metrics or ["accuracy"])[0]
    for strategy, title in STRATEGIES.items():
        row = {
            results.title(name): cells(results, Run(name, strategy), [metric])[TITLES[metric]]
            if strategy in results.study.models[name].balancing
            else None
            for name in results.models(spec)
        }
        if any(row.values()):
            yield {"Balancing": title} | row


def classification(results: Results, spec: Output) -> Rows:
    for run in results.classifiers(spec):
        metrics = spec.metrics or ["accuracy", "balanced_accuracy", "f1", "mcc", "auc"]
        own = _repeats(results, run._replace(on="") if spec.on else run)
        yield {
            "Model": results.variant_title(run),
            "Seeds": len(own),
            **cells(results, run, metrics),
            "Validation balanced accuracy": Interval.of(results.validation_score(own)),
        }


def per_class(results: Results, spec: Output) -> Rows:
    for run in results.classifiers(spec):
        for index, label in enumerate(results.labels(run)):
            count = (rows := results.decided(run)).id[rows.truth == index].nunique()
            row = {"Model": results.variant_title(run), "Class": label, "Test images": count}
            yield row | cells(results, run, spec.metrics or ["precision", "recall", "f1", "auc"], label=label)


def calibration(results: Results, spec: Output) -> Rows:
    def scaled(run: Run, metric: str) -> Interval:
        return Interval.of(
            results.pooled(
                _repeats(results, run), lambda one: results.evaluation(one, "test", True).estimate(metric)
            )
        )

    for run in results.classifiers(spec):
        yield {
            "Model": results.variant_title(run),
            **cells(results, run, ["brier", "ece"]),
            "Temperature": _decisions(results, run).temperature.mean(),
            **{f"{TITLES[metric]}, scaled": scaled(run, metric) for metric in ("brier", "ece")},
        }


def outcomes(results: Results, spec: Output) -> Rows:
    """Training beside test, and what always answering with the largest class would score."""
    for run in (run for run in results.classifiers(spec) if not run.on):
        kept = pd.concat(
            epochs[epochs.kept] for one in _repeats(results, run) for epochs in results.history(one)
        )
        test = results.evaluation(run)
        yield {
            "Model": results.variant_title(run),
            "Training accuracy": kept.accuracy.mean(),
            "Training loss": kept.loss.mean(),
            **cells(results, run, ["accuracy", "loss", "balanced_accuracy", "auc"]),
            "Majority class": Interval.of(
                test.bootstrap.mean(test.truth == np.bincount(test.truth).argmax())
            ),
            "Beats chance on validation": results.learnt(run),
        }


def external(results: Results, spec: Output) -> Rows:
    for name, settings in results.study.external.items():
        classifies = all(match.theirs for match in settings.classes.values())
        for run in (
            run._replace(on=name)
            for run in results.study.variants
            if classifies and run.model in settings.models
        ):
            row: dict[str, Any] = {"Set": name, "Model": results.variant_title(run._replace(on=""))}
            try:
                row["Images"] = results.decided(run).id.nunique()
            except UnmeasuredError as reason:
                yield row | {"Not tested": str(reason)}
                continue
            rules = _decisions(results, run)
            row |= cells(results, run, ["accuracy", "balanced_accuracy", "f1", "auc", "brier", "ece"])
            yield row | {
                "Temperature": rules.temperature.mean(),
                "Threshold": rules.threshold.astype(float).mean(),
            }
