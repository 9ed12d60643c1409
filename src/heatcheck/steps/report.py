"""Gather a study's claims, tables and figures into one page."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from PIL import Image

from heatcheck.files import read_csv, read_json, write_json
from heatcheck.report.pages import embedded, write_page
from heatcheck.report.results import Results
from heatcheck.report.standard import figures_of
from heatcheck.report.stored import BASIS_NOTICES
from heatcheck.study.study import Study


def _figures(study: Study, folder: Path) -> Iterator[tuple[str, dict]]:
    for name, spec in figures_of(study).items():
        if (path := folder / f"{name}.png").exists():
            with Image.open(path) as picture:
                yield (
                    name,
                    {"caption": spec.caption, "url": embedded(picture), "width": int(picture.width * 0.42)},
                )


def run(
    *,
    study: Study,
    unavailable: dict[str, str],
    claims: Path,
    printed: Path,
    figures: Path,
    report: Path,
    entry: Path,
) -> None:
    results, judged = Results(study, report.parent, unavailable), read_csv(claims)
    summaries = [read_json(results.folder.summary(one)) for one in study.networks]
    head = {"notice": BASIS_NOTICES[results.basis], "verdicts": judged.verdict.value_counts().to_dict()}
    write_page(
        report,
        "report.html",
        **head,
        study=study,
        claims=judged.fillna({"note": ""})
        .astype(object)
        .where(lambda cells: cells.notna(), None)
        .to_dict("records"),
        not_learnt=sorted({results.variant_title(one) for one in study.variants if not results.learnt(one)}),
        tables=read_json(printed),
        figures=dict(_figures(study, figures)),
        sets={
            name: read_json(results.folder.provenance(name)) | {"unit": results.unit(name)}
            for name in [*study.data, *results.externals]
        },
        hardware=sorted({f"{one['device']} in {one['precision']}" for one in summaries}),
        versions={
            name: version(name) for name in ("heatcheck", "keras", summaries[0]["backend"], "numpy", "scipy")
        },
    )
    write_json(entry, head | {"name": report.parent.name, "title": study.title, "citation": study.citation})
