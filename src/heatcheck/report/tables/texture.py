"""Tables of models that see only texture statistics."""

import json
from itertools import product

from heatcheck.report.results import Results
from heatcheck.report.table import Interval, PValue, Rows, with_holm
from heatcheck.report.tables.heatmaps import count, heading, mean, outcome, quantities, values
from heatcheck.stats.paired import paired_t
from heatcheck.study.outputs import Output


def search(results: Results, spec: Output) -> Rows:
    study = results.study
    views = {
        (study.data_of(name), model.input.name): model.input
        for name, model in study.models.items()
        if model.texture
    }
    for (data, name), view in views.items() if study.texture_search else []:
        for fold, tried in results.read(results.folder.search(data, name)).groupby("fold"):
            best = tried[tried.chosen].iloc[0]
            chosen = {
                key.capitalize(): json.dumps(value).strip("[]")
                for key, value in json.loads(best.settings).items()
            }
            where = {"Data": data, "Input size": view.size, "Fold": fold or None, "Tried": len(tried)}
            yield where | chosen | {"Validation AUC": best.auc, "Lowest": tried.auc.min()}


def mapped(results: Results, spec: Output) -> Rows:
    """Each pixel map against the attribution of matrix cells that it was made from."""
    rows, metrics = [], []
    for model in results.models(spec):
        groups = results.images(results.study.data_of(model), spec.split).group.to_numpy()
        for method, pixels in product(results.methods(model, spec), quantities(spec)):
            if count(results, model, method, cells := pixels.model_copy(update={"direct": True})):
                ours, theirs = (values(results, model, method, one) for one in (pixels, cells))
                test = paired_t(ours, theirs, groups)
                metrics.append(pixels.metric)
                rows.append(
                    {
                        "Model": results.title(model),
                        "Map": results.method_title(model, method),
                        "Metric": heading(pixels.metric),
                        "Pixels": mean(results, model, method, pixels),
                        "Cells": mean(results, model, method, cells),
                        "Difference": Interval(test.difference, test.low, test.high),
                        "p": PValue(test.p),
                    }
                )
    for row, metric in zip(with_holm(rows), metrics, strict=True):
        yield row | {"The pixel map is": outcome(metric, row["Difference"].value, row["p"])}
