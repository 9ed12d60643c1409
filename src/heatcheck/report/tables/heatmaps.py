"""Tables of heatmap scores. Every one shows the control maps too."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from heatcheck.metrics.catalogue import METRICS
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, PValue, with_holm
from heatcheck.stats.paired import paired_t
from heatcheck.study.methods import CONTROLS, METHODS
from heatcheck.study.outputs import HeatmapTable, Quantity
from heatcheck.study.study import Run

Rows = Iterator[dict[str, Any]]
REGIONS = {"lung": "Lung masks", "lesion": "Lesion masks", "box": "Lesion boxes"}


def heading(metric: str) -> str:
    """A metric's title, with an arrow in the better direction."""
    return METRICS[metric].title + {True: " ↑", False: " ↓", None: ""}[METRICS[metric].higher_is_better]


def _methods(results: Results) -> list[str]:
    return list(results.study.heatmaps.methods) if results.study.heatmaps else []


def scored(results: Results, model: str, method: str, metric: str, region: Any) -> tuple[Quantity, int]:
    """The quantity, without the region if its metric needs none, and how many images have it."""
    quantity = Quantity(
        model=model, method=method, metric=metric, region=region if METRICS[metric].needs_mask else None
    )
    runs = results.study.explained(model)
    return quantity, int(np.sum(~np.isnan(results.scores(runs[0], method, quantity.column)))) if runs else 0


def means(results: Results, spec: HeatmapTable) -> Rows:
    masked = [metric for metric in spec.metrics if METRICS[metric].needs_mask]
    for region in spec.regions if masked else [None]:
        for model in results.study.models:
            for method in [*_methods(results), *CONTROLS]:
                found = {metric: scored(results, model, method, metric, region) for metric in spec.metrics}
                if not any(found[metric][1] for metric in masked or spec.metrics):
                    continue
                counts = dict.fromkeys(f"{count:,}" for _, count in found.values())
                yield {
                    **({"Against": REGIONS[region]} if region and len(spec.regions) > 1 else {}),
                    "Model": results.title(model),
                    "Map": METHODS[method].title,
                    "Images": " / ".join(counts),
                    **{
                        heading(m): Interval.of(results.measure(q)) if n else None
                        for m, (q, n) in found.items()
                    },
                }


def _against(results: Results, run: Run, quantity: Quantity, control: str) -> dict[str, Any]:
    groups = results.images(results.study.data_of(run.model), "test").group.to_numpy()
    ours, theirs = (results.scores(run, name, quantity.column) for name in (str(quantity.method), control))
    test = paired_t(ours, theirs, groups)
    return {
        "Control": METHODS[control].title,
        "Groups": test.groups,
        "Difference": Interval(test.difference, test.low, test.high),
        "p": PValue(test.p),
    }


def outcome(metric: str, difference: float, p: float) -> str:
    """What a paired difference says of the first of two maps."""
    if not p < 0.05 or METRICS[metric].higher_is_better is None:
        return "no clear difference"
    return "better" if (difference > 0) == METRICS[metric].higher_is_better else "worse"


def tests(results: Results, spec: HeatmapTable) -> Rows:
    rows, metrics = [], []
    for model in results.study.models:
        for method in _methods(results):
            found = dict(
                scored(results, model, method, m, region) for m in spec.metrics for region in spec.regions
            )
            for quantity in filter(found.get, found):
                against = f", {REGIONS[quantity.region].lower()}" if quantity.region else ""
                row: dict[str, Any] = {"Model": results.title(model), "Map": METHODS[method].title}
                row["Metric"] = heading(quantity.metric) + against
                rows += [
                    row | _against(results, results.study.explained(model)[0], quantity, c) for c in CONTROLS
                ]
                metrics += [quantity.metric] * len(CONTROLS)
    for row, metric in zip(with_holm(rows), metrics, strict=True):
        yield row | {"The map is": outcome(metric, row["Difference"].value, row["p"])}


def agreement(results: Results, spec: Any) -> Rows:
    for model in results.study.models:
        for method in _methods(results):
            values = results.scores(results.study.explained(model)[0], method, "agreement")
            if len(values := values[~np.isnan(values)]):
                yield {
                    "Model": results.title(model),
                    "Map": METHODS[method].title,
                    "Library": METHODS[method].library,
                    "Images": len(values),
                    "Mean correlation": float(values.mean()),
                    "Lowest": float(values.min()),
                }
