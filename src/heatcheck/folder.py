"""Where a study's files are. The workflow builds its patterns from the same methods that steps read with."""

from dataclasses import dataclass
from pathlib import Path

from heatcheck.study.models import DECIDERS


@dataclass(frozen=True)
class Folder:
    root: Path

    @property
    def cache(self) -> Path:
        return self.root / "cache"

    def source(self, data: str) -> Path:
        return self.root / "data" / data / "source"

    def manifest(self, data: str) -> Path:
        return self.root / "data" / data / "manifest.csv"

    def provenance(self, data: str) -> Path:
        return self.root / "data" / data / "provenance.json"

    def split(self, data: str) -> Path:
        return self.root / "data" / data / "split.csv"

    def overlap(self, data: str) -> Path:
        return self.root / "data" / data / "overlap.csv"

    def audit(self, data: str) -> Path:
        return self.root / "data" / data / "audit.json"

    def ssim(self, data: str, view: str) -> Path:
        return self.root / "data" / data / f"ssim-{view}.csv"

    def search(self, data: str, view: str) -> Path:
        return self.root / "data" / data / f"texture_search-{view}.csv"

    def dice(self, data: str, segmenter: str) -> Path:
        return self.root / "data" / data / f"dice-{segmenter}.csv"

    def lungs(self, data: str, segmenter: str) -> Path:
        return self.cache / f"lungs-{data}-{segmenter}.npy"

    def segmenter(self, name: str) -> Path:
        return self.root / "models" / "segmenters" / f"{name}.keras"

    @property
    def gate(self) -> Path:
        return self.root / "data" / "gate.passed"

    def thumbnails(self, data: str) -> Path:
        return self.cache / f"thumbnails-{data}.bin"

    def copies(self, data: str) -> Path:
        return self.cache / f"copies-{data}.npz"

    def store(self, data: str, view: str) -> Path:
        return self.cache / f"images-{data}-{view}.npy"

    def features(self, model: str) -> Path:
        return self.cache / f"features-{model}.npz"

    def checkpoints(self, run: object) -> Path:
        return self.cache / f"checkpoint-{run}"

    def model(self, run: object) -> Path:
        return self.root / "models" / f"{run}.keras"

    def with_rules(self, run: object) -> Path:
        return self.root / "models" / "pli" / f"{run}.keras"

    def rules(self, run: object) -> Path:
        """PLI's rules, by the name of each explainer that has its own."""
        return self.root / "runs" / str(run) / "pli.json"

    def summary(self, run: object) -> Path:
        return self.root / "runs" / str(run) / "summary.json"

    def history(self, run: object) -> Path:
        return self.root / "runs" / str(run) / "history.csv"

    def predictions(self, run: object, on: str = "") -> Path:
        ending = f"-{'by' if on in DECIDERS else 'on'}-{on}" if on else ""
        return self.root / "runs" / str(run) / f"predictions{ending}.csv"

    def blanked(self, run: object) -> Path:
        return self.root / "runs" / str(run) / "predictions-blanked.csv"

    def scores(self, run: object, batch: str) -> Path:
        return self.root / "runs" / str(run) / f"heatmaps-{batch}.csv"

    def maps(self, run: object, batch: str) -> Path:
        return self.root / "runs" / str(run) / f"heatmaps-{batch}.npz"

    def map_timings(self, run: object, batch: str) -> Path:
        return self.root / "timings" / f"{run}-{batch}.csv"

    def timings(self, run: object) -> Path:
        return self.root / "timings" / f"{run}.json"

    def log(self, job: str) -> Path:
        return self.root / "logs" / f"{job}.log"

    @property
    def tables(self) -> Path:
        return self.root / "tables"

    @property
    def settings(self) -> Path:
        return self.root / "data" / "settings.json"

    @property
    def tolerances(self) -> Path:
        """Of a recorded run: how far its tables move with the training seed."""
        return self.root / "tolerances.json"

    @property
    def printed(self) -> Path:
        """The tables' cells as text, for the report."""
        return self.root / "data" / "tables.json"

    @property
    def figures(self) -> Path:
        return self.root / "figures"

    @property
    def audits(self) -> Path:
        return self.root / "audit"

    @property
    def keys(self) -> Path:
        """From the report's pseudonyms to real names."""
        return self.root / "private"

    @property
    def claims(self) -> Path:
        return self.root / "claims.csv"

    @property
    def report(self) -> Path:
        return self.root / "report.html"

    @property
    def entry(self) -> Path:
        """What the index page says of the study."""
        return self.root / "data" / "index_entry.json"
