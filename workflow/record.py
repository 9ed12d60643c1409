"""Copy a paper's run into results/reference: `python workflow/record.py results/cpu/STUDY 'THE COMMAND'`.

It takes the per-image results, tables, claims, and the plots that show no image. It is meant for public
data, as file names and patient ids stay in. Further folders are runs of the study with other training seeds,
from which it measures tolerances.
"""

import os
import platform
import re
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

from heatcheck.data.manifest import FILE_COLUMNS
from heatcheck.files import read_csv, whole, write_csv, write_json
from heatcheck.folder import Folder
from heatcheck.report import tolerances
from heatcheck.report.rebuilding import reopen
from heatcheck.report.standard import figures_of
from heatcheck.shipped import SHIPPED
from heatcheck.steps import usage

KEPT = (
    "claims.csv", "tables/*.csv", "tables/*.md", "audit/findings-*.csv", "data/settings.json", "data/*/*.csv",
    "data/*/provenance.json", "runs/*/*.csv", "runs/*/*.json", "timings/*",
)  # fmt: skip
PLOTS = (
    "fidelity", "learning", "per_class", "confusion", "roc", "precision_recall", "reliability", "calibration",
    "metrics", "margins", "heatmap_scores", "sweeps",
)  # fmt: skip
LIBRARIES = ("heatcheck", "keras", "keras-hub", "tensorflow", "numpy", "scipy", "snakemake")


def _without_folders(manifest: Path) -> None:
    rows = read_csv(manifest)
    top = os.path.commonpath(list(rows.image))
    for column in FILE_COLUMNS:
        rows[column] = rows[column].map(lambda path: path and os.path.relpath(path, top))
    write_csv(manifest, rows)


def record(run: Path, command: str, reseeded: list[Path]) -> None:
    study = reopen(run).study
    plots = [f"figures/{name}.pdf" for name, spec in figures_of(study).items() if spec.kind in PLOTS]
    used = [usage.of_job(log) for log in run.glob("logs/*.log")]
    with whole(SHIPPED / "results/reference" / run.parent.name / run.name) as folder:
        for path in (path for pattern in (*KEPT, *plots) for path in run.glob(pattern)):
            (copy := folder / path.relative_to(run)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
        for manifest in folder.glob("data/*/manifest.csv"):
            _without_folders(manifest)
        if reseeded:
            write_json(Folder(folder).tolerances, tolerances.measure([run, *reseeded]))
        facts = {
            "command": command,
            "python": platform.python_version(),
            "versions": {name: version(name) for name in LIBRARIES},
            "processor": re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[0],
            "cpu_minutes": round(sum(seconds for seconds, _ in used) / 60),
            "largest_job_gb": max(peak for _, peak in used),
        }
        write_json(folder / "run.json", facts)


if __name__ == "__main__":
    record(Path(sys.argv[1]).resolve(), sys.argv[2], list(map(Path, sys.argv[3:])))
