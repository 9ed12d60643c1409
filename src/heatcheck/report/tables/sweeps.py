"""The table of one-at-a-time sweeps."""

from contextlib import suppress
from typing import Any

from heatcheck.metrics.catalogue import STORED
from heatcheck.report.results import Results
from heatcheck.report.stored import UnmeasuredError
from heatcheck.report.table import Interval, Rows
from heatcheck.report.tables.heatmaps import heading
from heatcheck.study.outputs import Output, Quantity
from heatcheck.study.sweeps import Point

ACCURACY = "Validation accuracy"


def value_title(value: Any) -> str:
    if isinstance(value, list):
        return " to ".join(map(value_title, value))
    return "default" if value is None else f"{value:g}" if isinstance(value, float) else str(value)


def measured(results: Results, spec: Output, point: Point) -> dict[str, Interval]:
    """The accuracy of a point that changes the model, and the scores of one that has maps."""
    where: dict[str, Any] = {"sweep": point.sweep, "at": {point.setting: point.value}}
    wanted = {ACCURACY: Quantity(metric="accuracy", split="validation", **where)} if point.of_model else {}
    for metric in spec.metrics if point.method else []:
        region = spec.regions[0] if STORED[metric].needs_mask else None
        wanted[heading(metric)] = Quantity(metric=metric, region=region, **where)
    found = {}
    for title, quantity in wanted.items():
        with suppress(UnmeasuredError):
            found[title] = Interval.of(results.measure(quantity))
    return found


def points(results: Results, spec: Output) -> Rows:
    for point in results.study.points:
        title = results.study.sweeps[point.sweep].title or point.sweep
        yield {"Sweep": title, "Setting": point.setting, "Value": value_title(point.value)} | measured(
            results, spec, point
        )
