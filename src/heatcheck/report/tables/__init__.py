"""The kinds of table that a study file can name. Each is a function from results to rows."""

from collections.abc import Callable

from heatcheck.report.results import Results
from heatcheck.report.standard import tables_of
from heatcheck.report.stored import BASIS_NOTICES
from heatcheck.report.table import Rows, Table
from heatcheck.report.tables import (
    classifiers,
    comparisons,
    heatmaps,
    inputs,
    rules,
    setup,
    sweeps,
    texture,
    thresholds,
)
from heatcheck.study.outputs import Output
from heatcheck.study.outputs import Table as Spec

KINDS: dict[str, Callable[[Results, Output], Rows]] = {
    "dataset": setup.dataset,
    "settings": setup.settings,
    "fidelity": setup.fidelity,
    "overlap": setup.overlap,
    "efficiency": setup.efficiency,
    "timings": setup.timings,
    "segmentation": inputs.segmentation,
    "inputs": inputs.crossed,
    "per_image": inputs.per_image,
    "grid": classifiers.grid,
    "classification": classifiers.classification,
    "per_class": classifiers.per_class,
    "calibration": classifiers.calibration,
    "thresholds": thresholds.thresholds,
    "outcomes": classifiers.outcomes,
    "external": classifiers.external,
    "comparisons": comparisons.accuracies,
    "deciders": comparisons.deciders,
    "heatmaps": heatmaps.means,
    "heatmap_tests": heatmaps.tests,
    "agreement": heatmaps.agreement,
    "rules": rules.sentences,
    "mapped": texture.mapped,
    "texture_search": texture.search,
    "sweeps": sweeps.points,
}


def build_table(results: Results, spec: Spec) -> Table:
    return Table(spec.caption, list(KINDS[spec.kind](results, spec)), BASIS_NOTICES[results.basis])


def build_tables(results: Results) -> dict[str, Table]:
    """The study's tables by name, without those for which this run has no rows."""
    tables = {name: build_table(results, spec) for name, spec in tables_of(results.study).items()}
    return {name: table for name, table in tables.items() if table.rows}
