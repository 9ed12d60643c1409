"""A study's stored per-image results, and the names by which a reader knows them."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from heatcheck.data.splits import in_fold, interleaved
from heatcheck.files import read_csv, read_json
from heatcheck.folder import Folder
from heatcheck.report.privacy import Privacy
from heatcheck.study.data import Input
from heatcheck.study.methods import CONTROLS, METHODS
from heatcheck.study.models import DECIDERS
from heatcheck.study.outputs import Output, Tested
from heatcheck.study.runs import Run
from heatcheck.study.study import Study

STRATEGIES = {
    "none": "Unbalanced",
    "undersample": "Undersampled",
    "oversample": "Oversampled",
    "smote": "SMOTE",
}
BASIS_NOTICES = {
    "paper": "",
    "reduced": "Reduced run: indicative only.",
    "stand-in": "Stand-in data: indicative only.",
    "synthetic": "Synthetic data: no evidence about patients or about the paper.",
}
_EVERYTHING = Output(caption="")


class UnmeasuredError(Exception):
    """This run has no data for the quantity; the message says why."""


class Stored:
    """`unavailable` gives the way to get each missing image set, by its name and by its models'."""

    def __init__(self, study: Study, folder: Path, unavailable: dict[str, str]) -> None:
        self.study, self.folder, self.unavailable = study, Folder(folder), unavailable
        self.read = cache(read_csv)
        self.privacy = cache(self._privacy)
        self.heatmap_rows = cache(self._heatmap_rows)

    @property
    def externals(self) -> list[str]:
        return [name for name in self.study.external if name not in self.unavailable]

    @property
    def basis(self) -> str:
        """What the study declares, unless its images say otherwise."""
        if any(data.phantom for data in self.study.data.values()):
            return "synthetic"
        facts = [read_json(self.folder.provenance(name)) for name in self.study.data]
        if self.study.basis == "paper" and any(
            one.get("published", one["found"]) != one["found"] for one in facts
        ):
            return "stand-in"
        return self.study.basis

    def title(self, model: str) -> str:
        if model in self.study.models:
            return self.study.models[model].title or model
        point = next(point for point in self.study.points if point.model == model)
        return f"{self.title(self.study.sweeps[point.sweep].model)} with {point.setting} {point.value}"

    def variant_title(self, run: Run, between: str = ", ") -> str:
        """The strategy is named only in a study that compares strategies."""
        parts = [self.title(run.model)]
        if len({variant.balancing for variant in self.study.variants}) > 1:
            parts.append(STRATEGIES[run.balancing])
        if run.on in DECIDERS:
            parts.append(DECIDERS[run.on])
        elif run.on:
            parts.append(f"on {run.on if run.on in self.study.external else self.view(run).title}")
        return between.join(parts)

    def method_title(self, model: str, method: str) -> str:
        return METHODS[method].title if method in CONTROLS else self.study.explainers(model)[method].title

    def classes(self, model: str) -> list[str]:
        return self.study.data[self.study.data_of(model)].classes

    def data(self, run: Run) -> str:
        return self.study.data_of(run.model, run.on)

    def view(self, run: Run) -> Input:
        return self.study.trained[run.model].input_on(run.on)

    def unit(self, data: str) -> str:
        """What one group is, in words."""
        manifest = self.read(self.folder.manifest(data))
        known = {"patient": (manifest.patient_id != "").mean(), "given group": (manifest.group != "").mean()}
        known["block of consecutive files"] = float(bool(self.study.sets[data].block))
        parts = [
            name if share == 1 else f"{name} (known for {share:.0%} of images)"
            for name, share in known.items()
            if share
        ]
        words = (
            ", else ".join(parts + ["image"] * (1 not in known.values()))
            + ", joined with its near-duplicates"
        )
        by_image = data in self.study.data and self.study.data[data].split.unit == "image"
        return words + "; the split alone ignores it, on purpose" * by_image

    def _privacy(self, data: str) -> Privacy:
        settings, prefix = self.study.report, f"{data}-" * (len(self.study.sets) > 1)
        return Privacy(self.read(self.folder.manifest(data)), settings.images, settings.names, prefix)

    def images(self, data: str, split: str | None = None, fold: int = 0) -> pd.DataFrame:
        """Id, label, group and split of a set's images. Over all folds together, each is a test image."""
        rows = self.read(
            self.folder.overlap(data) if data in self.study.external else self.folder.split(data)
        )
        rows = in_fold(rows, fold)
        return rows[rows.split == split] if split else rows

    def to_show(self, data: str, split: str, fold: int = 1) -> pd.DataFrame:
        """The images of a split that a page may show, in the random order in which they are explained."""
        rows = self.images(data, split, fold)
        rows = rows.iloc[interleaved(rows.label, self.study.seed)]
        return rows[rows.id.map(self.privacy(data).may_show).astype(bool)]

    def models(self, spec: Output) -> list[str]:
        """The models that a table or figure selects, of those that this run has."""
        names = [name for name in spec.models or self.study.models if name in self.study.models]
        on_hand = spec.external not in self.unavailable
        return [name for name in names if on_hand and spec.on in ("", *self.study.tested_on(name))]

    def classifiers(self, spec: Output) -> list[Run]:
        """Every classifier, or of the selected models those of the first strategy."""
        runs = [run for run in self.study.classifiers if run.model in self.models(spec)]
        if spec.models:
            runs = [run for run in runs if run.balancing == self.study.models[run.model].balancing[0]]
        return [run._replace(on=spec.on) for run in runs if not run.on] if spec.on else runs

    def methods(self, model: str, spec: Output = _EVERYTHING) -> list[str]:
        """The explainers that a table or figure selects, without the controls and the points of sweeps."""
        known = self.study.explainers(model, spec.on, spec.split).keys() - {
            one.method for one in self.study.points
        }
        return [name for name in spec.methods or self.study.explainers(model) if name in known]

    def predictions(self, run: Run, split: str) -> pd.DataFrame:
        """One network's rows."""
        if run.on in self.unavailable:
            raise UnmeasuredError(self.unavailable[run.on])
        rows = self.read(self.folder.predictions(run, run.on))
        return rows[rows.split == split]

    def history(self, run: Run) -> list[pd.DataFrame]:
        """The epochs of each fold."""
        return [self.read(self.folder.history(network)) for network in self.study.folds(run)]

    def explained(self, model: str, method: str, where: Tested) -> list[Run]:
        """The networks that have maps of a method on those images."""
        batches = self.study.batches_of(model, where.on, where.split).values()
        found = [self.study.explained(model, one) for one in batches if method in (*one.methods, *CONTROLS)]
        return found[0] if found and where.on not in self.unavailable else []

    def _heatmap_rows(self, run: Run, split: str) -> pd.DataFrame:
        """A row for each method and image, in the order explained, with the `batch` that has its maps."""
        parts = [
            self.read(self.folder.scores(run, name)).assign(
                batch=name, seconds=self.read(self.folder.map_timings(run, name)).seconds
            )
            for name, batch in self.study.batches_of(run.model, run.on, split).items()
            if run in self.study.explained(run.model, batch)
        ]
        return pd.concat(parts).groupby(["method", "id"], sort=False, as_index=False).first()

    def scores(self, run: Run, method: str, column: str, split: str = "test") -> np.ndarray:
        """A heatmap score for each of `images` in that split; NaN where it was not scored."""
        rows, ids = self.heatmap_rows(run, split), self.images(self.data(run), split).id
        return (
            rows[rows.method == method]
            .set_index("id")
            .reindex(index=ids, columns=[column])
            .to_numpy(float)[:, 0]
        )

    def ssim(self, data: str, size: int | None = None) -> pd.Series:
        """Each image's SSIM at one input size, or its mean over all of them."""
        views = [name for name, view in self.study.inputs(data).items() if size in (None, view.size)]
        if not views:
            raise UnmeasuredError(f"No model takes {size} px images at this scale.")
        return pd.concat([self.read(self.folder.ssim(data, view)).ssim for view in views], axis=1).mean(
            axis=1
        )
