"""PLI's rules as sentences."""

from heatcheck.files import read_json
from heatcheck.pli.rules import Rules
from heatcheck.report.results import Results
from heatcheck.report.table import Rows
from heatcheck.study.outputs import Output
from heatcheck.study.runs import Run

_SHOWN = 10


def fitted_rules(results: Results, run: Run) -> Rules:
    return Rules.from_json(read_json(results.folder.rules(results.study.folds(run)[0]))["pli"])


def sentences(results: Results, spec: Output) -> Rows:
    for run in (run for run in results.classifiers(spec) if run.on == "pli"):
        for sentence in fitted_rules(results, run).sentences(results.classes(run.model)[1])[:_SHOWN]:
            yield {"Model": results.title(run.model), "Rule": sentence}
