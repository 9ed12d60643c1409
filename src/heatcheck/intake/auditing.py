"""`heatcheck audit`: from a user's data to a page and its tables."""

from importlib.metadata import version
from pathlib import Path

from heatcheck.audit import probe
from heatcheck.audit.dataset import audit
from heatcheck.audit.findings import MARGIN, headline, write_table
from heatcheck.audit.shortcuts import ALPHA
from heatcheck.data.duplicates import NEAR
from heatcheck.errors import InputError
from heatcheck.files import write_csv
from heatcheck.intake.survey import WORKERS, counts, survey
from heatcheck.report.evidence import cases, evidence
from heatcheck.report.pages import write_page
from heatcheck.report.privacy import Privacy
from heatcheck.report.table import Table
from heatcheck.study.reading import Reading

# Each output, and what an earlier one has near its start.
_OUTPUTS = {
    "findings.csv": b"check,value,low,high,flagged,note",
    "cases.csv": b"check,set,pseudonym",
    "key.csv": b"pseudonym,patient_pseudonym",
    "report.html": "<title>Audit · heatcheck".encode(),
}


def _check_free(out: Path) -> None:
    for name, start in _OUTPUTS.items():
        if (out / name).exists():
            with (out / name).open("rb") as file:
                if start not in file.read(1000):
                    raise InputError(f"{out / name} is not from an earlier audit: choose another --out")


def write_audit(data: Path, reading: Reading, out: Path, *, images: bool, names: bool, seed: int) -> None:
    _check_free(out)
    if data.absolute().resolve() == out.resolve():
        raise InputError(
            f"--out is the folder of your data; name a folder of its own, such as {out / 'audit'}"
        )
    found = survey(data, reading)
    findings = audit(found.rows, found.thumbnails, seed=seed, workers=WORKERS)
    privacy = Privacy(found.rows, images, names)
    write_table(out / "findings.csv", findings)
    write_csv(out / "cases.csv", cases(findings, privacy))
    privacy.write_key(out / "key.csv")
    write_page(
        out / "report.html",
        "audit.html",
        audit=evidence(findings, privacy),
        images=len(found.rows),
        counts=Table("What was audited.", counts(found.rows).to_dict("records")),
        names=names,
        near=NEAR,
        most=probe.MOST_IMAGES,
        folds=probe.FOLDS,
        permutations=probe.PERMUTATIONS,
        alpha=ALPHA,
        margin=MARGIN,
        seed=seed,
        version=version("heatcheck"),
    )
    print(f"\n{headline(findings)}")
    for finding in findings:
        if finding.flagged:
            print(f"- {finding.sentence}")
    print(f"The evidence is in {out / 'report.html'}")
