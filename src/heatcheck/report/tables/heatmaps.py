"""Tables of heatmap scores. Every one shows the control maps too."""

from itertools import product
from typing import Any, get_args

import numpy as np

from heatcheck.metrics.catalogue import STORED
from heatcheck.report.results import Results
from heatcheck.report.table import Interval, PValue, Rows, with_holm
from heatcheck.stats.paired import paired_t
from heatcheck.study.heatmaps import Perturbation
from heatcheck.study.methods import CONTROLS, METHODS
from heatcheck.study.outputs import Output, Quantity, Tested

REGIONS = {"lung": "Lung masks", "lesion": "Lesion masks", "box": "Lesion boxes"}


def heading(metric: str) -> str:
    """A metric's title, with an arrow in the better direction."""
    return STORED[metric].title + {True: " ↑", False: " ↓", None: ""}[STORED[metric].higher_is_better]


def condition(quantity: Quantity) -> str:
    """The masks or the perturbation that a score is taken against."""
    return REGIONS.get(quantity.region or "") or (quantity.perturbation or "").capitalize()


def _conditions(spec: Output) -> list[tuple[Any, Any]]:
    families = {STORED[metric].family for metric in spec.metrics}
    regions = spec.regions if "localisation" in families else [None]
    return list(product(regions, get_args(Perturbation) if "continuity" in families else [None]))


def _quantity(spec: Output, metric: str, region: Any, perturbation: Any) -> Quantity:
    """Without a model or method yet."""
    return Quantity(
        **spec.model_dump(include=set(Tested.model_fields)),
        metric=metric,
        region=region if STORED[metric].needs_mask else None,
        perturbation=perturbation if STORED[metric].family == "continuity" else None,
    )


def quantities(spec: Output) -> list[Quantity]:
    """Each metric under each condition that it depends on."""
    every = (_quantity(spec, metric, *one) for metric in spec.metrics for one in _conditions(spec))
    return list({quantity.column: quantity for quantity in every}.values())


def values(results: Results, model: str, method: str, quantity: Quantity) -> np.ndarray:
    """The first seed's score of each image."""
    runs = results.explained(model, method, quantity)
    return results.scores(runs[0], method, quantity.column, quantity.split) if runs else np.array([])


def count(results: Results, model: str, method: str, quantity: Quantity) -> int:
    return int(np.sum(~np.isnan(values(results, model, method, quantity))))


def mean(results: Results, model: str, method: str, quantity: Quantity) -> Interval | None:
    if not count(results, model, method, quantity):
        return None
    return Interval.of(results.measure(quantity.model_copy(update={"model": model, "method": method})))


def means(results: Results, spec: Output) -> Rows:
    conditions, rows = _conditions(spec), []
    for one, model in product(conditions, results.models(spec)):
        wanted, methods = (
            [_quantity(spec, metric, *one) for metric in spec.metrics],
            results.methods(model, spec),
        )
        particular = [quantity for quantity in wanted if condition(quantity)]
        for method in [*methods, *CONTROLS] if methods else []:
            if any(count(results, model, method, quantity) for quantity in particular):
                row: dict[str, Any] = {"Against": condition(particular[0])} if len(conditions) > 1 else {}
            elif (
                one == conditions[0]
                and len(particular) < len(wanted)
                and not _any(results, model, method, spec)
            ):
                row = {}
            else:
                continue
            counts = dict.fromkeys(f"{n:,}" for q in wanted if (n := count(results, model, method, q)))
            row |= {
                "Model": results.title(model),
                "Map": results.method_title(model, method),
                "Images": " / ".join(counts),
            }
            rows.append(row | {heading(q.metric): mean(results, model, method, q) for q in wanted})
    unused = {name for row in rows for name in row} - {name for row in rows for name in row if row[name]}
    for row in rows:
        yield {name: cell for name, cell in row.items() if name not in unused}


def _any(results: Results, model: str, method: str, spec: Output) -> bool:
    """Whether a method has any of the scores that depend on a condition."""
    return any(
        count(results, model, method, quantity) for quantity in quantities(spec) if condition(quantity)
    )


def outcome(metric: str, difference: float, p: float) -> str:
    """What a paired difference says of the first of two maps."""
    if not p < 0.05:
        return "no clear difference"
    if STORED[metric].higher_is_better is None:
        return "higher" if difference > 0 else "lower"
    return "better" if (difference > 0) == STORED[metric].higher_is_better else "worse"


def tests(results: Results, spec: Output) -> Rows:
    rows, metrics = [], []
    for model in results.models(spec):
        for method, quantity, other in product(
            results.methods(model, spec), quantities(spec), spec.against or CONTROLS
        ):
            if method == other or not all(count(results, model, one, quantity) for one in (method, other)):
                continue
            groups = results.images(results.study.data_of(model, spec.on), spec.split).group.to_numpy()
            test = paired_t(
                values(results, model, method, quantity), values(results, model, other, quantity), groups
            )
            metrics.append(quantity.metric)
            rows.append(
                {
                    "Model": results.title(model),
                    "Map": results.method_title(model, method),
                    "Metric": ", ".join(
                        filter(None, [heading(quantity.metric), condition(quantity).lower()])
                    ),
                    "Against": results.method_title(model, other),
                    "Groups": test.groups,
                    "Difference": Interval(test.difference, test.low, test.high),
                    "p": PValue(test.p),
                }
            )
    for row, metric in zip(with_holm(rows), metrics, strict=True):
        yield row | {"The map is": outcome(metric, row["Difference"].value, row["p"])}


def agreement(results: Results, spec: Output) -> Rows:
    for model in results.models(spec):
        for method in results.methods(model, spec):
            found = values(results, model, method, Quantity(metric="agreement"))
            if len(found := found[~np.isnan(found)]):
                yield {
                    "Model": results.title(model),
                    "Map": results.method_title(model, method),
                    "Library": METHODS[results.study.explainers(model)[method].method].library,
                    "Images": len(found),
                    "Mean correlation": float(found.mean()),
                    "Lowest": float(found.min()),
                }
