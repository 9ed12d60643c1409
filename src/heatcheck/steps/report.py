"""Gather a study's claims, summary, audit, tables, figures, gallery and methods into one page."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from PIL import Image

from heatcheck.audit.findings import headline, write_table
from heatcheck.files import read_csv, read_json, whole, write_csv, write_json
from heatcheck.report import methods
from heatcheck.report.audits import findings_of
from heatcheck.report.evidence import cases, evidence
from heatcheck.report.gallery import colour_scales, gallery
from heatcheck.report.pages import embedded, write_page
from heatcheck.report.results import Results
from heatcheck.report.standard import figures_of
from heatcheck.report.stored import BASIS_NOTICES
from heatcheck.report.summary import summary
from heatcheck.study.study import Study


def _figures(study: Study, folder: Path) -> Iterator[tuple[str, dict]]:
    for name, spec in figures_of(study).items():
        if (path := folder / f"{name}.png").exists():
            with Image.open(path) as picture:
                url, width = embedded(picture.convert("RGB")), int(picture.width * 0.42)
            yield name, {"caption": spec.caption, "url": url, "width": width}


def _computation(results: Results) -> str:
    study = results.study
    summaries = [read_json(results.folder.summary(one)) for one in study.networks]
    hardware = "; ".join(sorted({f"{one['device']} in {one['precision']}" for one in summaries}))
    names = ("heatcheck", "keras", summaries[0]["backend"], "numpy", "scipy")
    seeds = f"{study.seed}" + f" ({study.training_seed} for training)" * (study.training_seed is not None)
    return (
        f"All ran with seed {seeds} and {study.threads} thread{'s' * (study.threads > 1)} a model, on "
        f"{hardware}, with {', '.join(f'{name} {version(name)}' for name in names)}."
    )


def run(
    *,
    study: Study,
    unavailable: dict[str, str],
    claims: Path,
    printed: Path,
    figures: Path,
    report: Path,
    audits: Path,
    private: Path,
    entry: Path,
) -> None:
    results, judged = Results(study, report.parent, unavailable), read_csv(claims)
    findings = {data: findings_of(results, data) for data in study.audited}
    sets = [*study.data, *results.externals]
    with whole(audits) as tables, whole(private) as keys:
        for data, found in findings.items():
            write_table(tables / f"findings-{data}.csv", found)
            write_csv(tables / f"cases-{data}.csv", cases(found, results.privacy(data)))
        for data in sets:
            results.privacy(data).write_key(keys / f"key-{data}.csv")

    head = {"notice": BASIS_NOTICES[results.basis], "verdicts": judged.verdict.value_counts().to_dict()}
    galleries = {results.title(name): gallery(results, name) for name in study.summarised}
    paragraph = methods.paragraph(results, _computation(results))
    cells = judged.fillna({"note": ""}).astype(object)
    write_page(
        report,
        "report.html",
        **head,
        study=study,
        claims=cells.where(cells.notna(), None).to_dict("records"),
        not_learnt=sorted({results.variant_title(one) for one in study.variants if not results.learnt(one)}),
        summaries={results.title(name): summary(results, name) for name in study.summarised},
        audits={data: evidence(found, results.privacy(data)) for data, found in findings.items()},
        tables=read_json(printed),
        figures=dict(_figures(study, figures)),
        galleries={title: one for title, one in galleries.items() if one["cards"]},
        colour_scales=colour_scales(),
        paragraph=paragraph,
        references=methods.references(paragraph),
        sets={name: read_json(results.folder.provenance(name)) for name in sets},
    )
    about = {"name": report.parent.name, "title": study.title, "citation": study.citation}
    write_json(entry, head | about | {"audits": {data: headline(found) for data, found in findings.items()}})
