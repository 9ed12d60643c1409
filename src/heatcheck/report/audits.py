"""A study's audits: each data set's stored findings, followed by those about its models."""

from heatcheck.audit.findings import Finding, load
from heatcheck.audit.model import model_findings
from heatcheck.report.stored import Stored
from heatcheck.study.methods import CONTROLS
from heatcheck.study.outputs import Tested


def _of_model(results: Stored, model: str) -> list[Finding]:
    study, run, scores = results.study, results.study.first_network(model), None
    titles = {name: results.method_title(model, name) for name in [*results.methods(model), *CONTROLS]}
    if results.explained(model, CONTROLS[0], Tested()):
        scores = results.heatmap_rows(run, "test").query("method in @titles")
    blanked = results.read(results.folder.blanked(run))
    found = model_findings(
        results.predictions(run, "test"), blanked, scores, titles, results.classes(model), study.seed
    )
    return [
        one.model_copy(
            update={"check": f"{model}_{one.check}", "title": f"{results.title(model)}: {one.title.lower()}"}
        )
        for one in found
    ]


def findings_of(results: Stored, data: str) -> list[Finding]:
    models = [name for name in results.study.summarised if results.study.data_of(name) == data]
    return load(results.folder.audit(data)) + [one for name in models for one in _of_model(results, name)]
