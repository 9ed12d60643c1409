"""Checking, before anything runs, that a study's outputs name things that can be measured."""

from collections.abc import Collection, Iterator

from heatcheck.metrics.catalogue import METRICS
from heatcheck.metrics.classification import PER_CLASS, TITLES
from heatcheck.study.base import unknown
from heatcheck.study.methods import CONTROLS
from heatcheck.study.outputs import GridTable, HeatmapTable, Quantity
from heatcheck.study.study import Study


def _among(kind: str, name: str | None, known: Collection[str]) -> list[str]:
    return [] if name is None or name in known else [unknown(kind, name, known)]


def _heatmap_metrics(study: Study) -> list[str]:
    """The scores that the explain step stores."""
    always = [name for name, metric in METRICS.items() if metric.family in ("localisation", "shape")]
    return always + (study.heatmaps.faithfulness if study.heatmaps else [])


def _quantity(study: Study, q: Quantity) -> list[str]:
    if q.model is None:
        data = q.data or next(iter(study.data))
        return (
            _among("metric without a model", q.metric, ["ssim"])
            or _among("data set", data, study.data)
            or _among("class", q.label, study.data[data].classes)
        )
    if missing := _among("model", q.model, study.models) + _among("external set", q.external, study.external):
        return missing
    model = study.models[q.model]
    if q.method:
        methods = [*(study.heatmaps.methods if study.heatmaps else []), *CONTROLS]
        found = _among("method", q.method, methods) + _among("metric", q.metric, _heatmap_metrics(study))
        if not found and METRICS[q.metric].needs_mask != bool(q.region):
            return ["give 'region' for a metric that needs a mask, and for no other"]
        return (
            found
            + _among("explained strategy", q.balancing, model.balancing[:1])
            + _among("class", q.label, [])
        )
    labels = study.external[q.external].classes if q.external else study.data[study.data_of(q.model)].classes
    return (
        _among("strategy", q.balancing, model.balancing)
        + _among("metric", q.metric, PER_CLASS if q.label else [*TITLES, "parameters"])
        + _among("class", q.label, labels)
    )


def metric_problems(study: Study) -> Iterator[str]:
    faithfulness = [name for name, metric in METRICS.items() if metric.family == "faithfulness"]
    for name in study.heatmaps.faithfulness if study.heatmaps else []:
        yield from (f"heatmaps.faithfulness: {one}" for one in _among("metric", name, faithfulness))
    for name, table in study.tables.items():
        if isinstance(table, GridTable):
            yield from (f"tables.{name}: {one}" for one in _among("metric", table.metric, TITLES))
        for metric in table.metrics if isinstance(table, HeatmapTable) and study.heatmaps else []:
            yield from (f"tables.{name}: {one}" for one in _among("metric", metric, _heatmap_metrics(study)))


def claim_problems(study: Study) -> Iterator[str]:
    for index, claim in enumerate(study.claims):
        quantities = [quantity for quantity in (claim.of, claim.other) if quantity]
        found = [problem for quantity in quantities for problem in _quantity(study, quantity)]
        if (
            not found
            and len({(q.split, q.external, q.model and study.data_of(q.model), q.data) for q in quantities})
            > 1
        ):
            found = ["a paired comparison needs both sides on the same images"]
        yield from (f"claims.{index}: {problem}" for problem in found)
