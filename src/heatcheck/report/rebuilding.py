"""Tables again from a finished study's folder alone: no images, models or study file are needed."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.files import read_json, write_json
from heatcheck.folder import Folder
from heatcheck.report.results import Results
from heatcheck.report.standard import tables_of
from heatcheck.report.table import Table
from heatcheck.report.tables import build_table
from heatcheck.study.base import unknown, validate
from heatcheck.study.study import Study


def record(results: Results, path: Path) -> None:
    """Store the settings that the tables were made with."""
    settings = results.study.model_dump(mode="json", exclude_defaults=True)
    write_json(path, {"study": settings, "unavailable": results.unavailable})


def reopen(folder: Path) -> Results:
    stored = read_json(path := Folder(folder).settings)
    return Results(validate(Study, stored["study"], str(path)), folder, stored["unavailable"])


def rebuild(out: Path, study: str, name: str, scale: str | None) -> Table:
    finished = [path for path in sorted(out.glob("*/*")) if Folder(path).settings.exists()]
    if not finished:
        raise InputError(f"{out} holds no finished study: name the results folder with --out")
    if not (runs := {path.parent.name: path for path in finished if path.name == study}):
        raise InputError(f"{out}: {unknown('study', study, sorted({path.name for path in finished}))}")
    if scale not in runs and (scale or len(runs) > 1):
        raise InputError(f"{study} has results at these scales: {', '.join(runs)}. Choose one with --scale.")
    results = reopen(runs[scale or next(iter(runs))])
    if name not in (specs := tables_of(results.study)):
        raise InputError(unknown("table", name, specs))
    if not (table := build_table(results, specs[name])).rows:
        raise InputError(f"This run has no data for the table {name}.")
    return table
