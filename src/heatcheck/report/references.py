"""Checking, before anything runs, that a study's outputs name things that can be measured."""

from collections.abc import Collection, Iterable, Iterator

from heatcheck.metrics.catalogue import STORED, of_family
from heatcheck.metrics.classification import PER_CLASS, TITLES
from heatcheck.study.base import unknown
from heatcheck.study.methods import CONTROLS
from heatcheck.study.outputs import Output, Quantity
from heatcheck.study.study import Study


def _among(kind: str, names: str | Iterable[str] | None, known: Collection[str]) -> list[str]:
    listed = [names] if isinstance(names, str) else names or []
    return [unknown(kind, name, known) for name in listed if name not in known]


def _heatmap_metrics(study: Study) -> list[str]:
    """The scores that the explain step stores."""
    names = of_family("localisation", "shape", "cost")
    for batch in study.batches.values():
        names += [
            *batch.faithfulness,
            *batch.properties,
            *of_family("continuity") * bool(batch.perturbations),
        ]
    return list(dict.fromkeys(names))


def _of_heatmaps(study: Study, q: Quantity) -> list[str]:
    if found := _among("metric", q.metric, _heatmap_metrics(study)) + _among("class", q.label, []):
        return found
    if q.direct and STORED[q.metric].family != "faithfulness":
        return ["'direct' is for a metric of faithfulness"]
    if STORED[q.metric].needs_mask != bool(q.region):
        return ["give 'region' for a metric that needs a mask, and for no other"]
    if (STORED[q.metric].family == "continuity") != bool(q.perturbation):
        return ["give 'perturbation' for a metric of continuity, and for no other"]
    return []


def _quantity(study: Study, q: Quantity) -> list[str]:
    if q.sweep:
        if not any(one.sweep == q.sweep and {one.setting: one.value} == q.at for one in study.points):
            return _among("sweep", q.sweep, study.sweeps) or [f"sweep {q.sweep!r} has no point at {q.at}"]
        return _of_heatmaps(study, q) if q.metric in STORED else _among("metric", q.metric, TITLES)
    if q.segmenter:
        return _among("segmenter", q.segmenter, study.segmenters) + _among("metric", q.metric, ["dice"])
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
    found = _among("input", q.input, model.also_on) + ["'by' needs a model with 'pli'"] * bool(
        q.by and not model.pli
    )
    if q.method:
        found += _among("method", q.method, [*study.explainers(q.model, q.on, q.split), *CONTROLS])
        return found + _of_heatmaps(study, q) + _among("explained strategy", q.balancing, model.balancing[:1])
    if q.split == "train" and not q.epochs:
        return ["of the training images only a learning curve is stored: give 'epochs'"]
    labels = study.external[q.external].classes if q.external else study.data[study.data_of(q.model)].classes
    metrics = ["accuracy", "loss"] if q.epochs else PER_CLASS if q.label else [*TITLES, "parameters"]
    return (
        found
        + _among("strategy", q.balancing, model.balancing)
        + _among("metric", q.metric, metrics)
        + _among("class", q.label, labels)
    )


def _output(studies: list[Study], kind: str, spec: Output) -> list[str]:
    models = {name: model for study in studies for name, model in study.models.items()}
    methods = [name for study in studies for batch in study.batches.values() for name in batch.methods]
    of_maps = kind.startswith("heatmap") or kind in ("sweeps", "mapped")
    metrics = [name for study in studies for name in _heatmap_metrics(study)] if of_maps else list(TITLES)
    return [
        *_among("model", spec.models, models),
        *_among("method", [*(spec.methods or []), *spec.against], dict.fromkeys([*methods, *CONTROLS])),
        *_among("metric", spec.metrics, dict.fromkeys(metrics)),
        *_among("input", spec.input, [name for model in models.values() for name in model.also_on]),
        *_among("external set", spec.external, [name for study in studies for name in study.external]),
        *_among(
            "class",
            spec.label,
            [label for one in studies for data in one.data.values() for label in data.classes],
        ),
    ]


def name_problems(study: Study, written: Study) -> Iterator[str]:
    """A scale may drop what the study as `written` has. Naming that is no mistake: it is left out."""
    models = study.models | written.models
    subjects = [on for one in (study, written) for name in one.models for on in one.tested_on(name)]
    found = {f"external.{name}": _among("model", one.models, models) for name, one in study.external.items()}
    found |= {f"sweeps.{name}": _among("model", one.model, models) for name, one in study.sweeps.items()}
    found["report.models"] = _among("model", study.report.models, models)
    for name, batch in study.batches.items():
        found[f"heatmaps ({name})"] = [
            *_among("model", batch.models, models | study.trained),
            *_among("input or external set", batch.on or None, subjects),
            *_among("faithfulness metric", batch.faithfulness, of_family("faithfulness")),
            *_among("property", batch.properties, of_family("sanity", "consistency")),
        ]
    for section in ("tables", "figures"):
        for name, spec in getattr(study, section).items():
            found[f"{section}.{name}"] = _output([study, written], spec.kind, spec)
    for place, problems in found.items():
        yield from (f"{place}: {problem}" for problem in problems)


def claim_problems(study: Study) -> Iterator[str]:
    for index, claim in enumerate(study.claims):
        quantities = [quantity for quantity in (claim.of, claim.other) if quantity]
        found = [problem for quantity in quantities for problem in _quantity(study, quantity)]
        if not found:
            models = [study.sweeps[q.sweep].model if q.sweep else q.model for q in quantities]
            images = {
                (q.split, q.external, m and study.data_of(m), q.data)
                for q, m in zip(quantities, models, strict=True)
            }
            found = ["a paired comparison needs both sides on the same images"] * (len(images) > 1)
        yield from (f"claims.{index}: {problem}" for problem in found)
