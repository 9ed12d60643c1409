"""Write a study's tables and judge its claims."""

from pathlib import Path

from heatcheck.files import whole, write_csv, write_json
from heatcheck.report.claims import judge
from heatcheck.report.rebuilding import record
from heatcheck.report.results import Results
from heatcheck.report.tables import build_tables
from heatcheck.study.study import Study


def run(
    *, study: Study, unavailable: dict[str, str], tables: Path, printed: Path, claims: Path, settings: Path
) -> None:
    results = Results(study, tables.parent, unavailable)
    built = build_tables(results)
    with whole(tables) as scratch:
        scratch.mkdir()
        for name, table in built.items():
            table.save(scratch / name)
    shown = {
        name: {"caption": t.caption, "columns": t.columns, "cells": t.cells} for name, t in built.items()
    }
    write_json(printed, shown)
    write_csv(claims, judge(results))
    record(results, settings)
