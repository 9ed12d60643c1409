"""The kinds of table that a study file can name. Each is a function from results to rows."""

from collections.abc import Callable, Iterable
from typing import Any

from heatcheck.report.results import BASIS_NOTICES, Results
from heatcheck.report.table import Table
from heatcheck.report.tables import classifiers, heatmaps, setup

KINDS: dict[str, Callable[[Results, Any], Iterable[dict[str, Any]]]] = {
    "dataset": setup.dataset,
    "settings": setup.settings,
    "fidelity": setup.fidelity,
    "overlap": setup.overlap,
    "efficiency": setup.efficiency,
    "timings": setup.timings,
    "grid": classifiers.grid,
    "classification": classifiers.classification,
    "per_class": classifiers.per_class,
    "calibration": classifiers.calibration,
    "comparisons": classifiers.comparisons,
    "external": classifiers.external,
    "heatmaps": heatmaps.means,
    "heatmap_tests": heatmaps.tests,
    "agreement": heatmaps.agreement,
}


def build_tables(results: Results) -> dict[str, Table]:
    """The study's tables by name, without those for which this run has no rows."""
    tables = {
        name: Table(spec.caption, list(KINDS[spec.kind](results, spec)), BASIS_NOTICES[results.basis])
        for name, spec in results.study.tables.items()
    }
    return {name: table for name, table in tables.items() if table.rows}
