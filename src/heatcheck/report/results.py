"""A study's stored per-image results, and any number that can be measured from them. No model is needed."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import softmax

from heatcheck.files import read_csv, read_json
from heatcheck.folder import Folder
from heatcheck.metrics.calibration import Decision
from heatcheck.metrics.classification import Evaluation
from heatcheck.stats.bootstrap import Bootstrap, Estimate, over_seeds
from heatcheck.study.outputs import Quantity
from heatcheck.study.study import Run, Study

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


class UnmeasuredError(Exception):
    """This run has no data for the quantity; the message says why."""


def _logits(rows: pd.DataFrame) -> np.ndarray:
    return rows.filter(like="logit_").to_numpy()


class Results:
    """`unavailable` gives, for each external set that was not supplied, the way to get it."""

    def __init__(self, study: Study, folder: Path, unavailable: dict[str, str]) -> None:
        self.study, self.folder, self.unavailable = study, Folder(folder), unavailable
        self.read = cache(read_csv)
        self.bootstrap = cache(self._bootstrap)
        self.evaluation = cache(self._evaluation)
        self.external_evaluation = cache(self._external_evaluation)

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
        return self.study.models[model].title or model

    def variant_title(self, run: Run, between: str = ", ") -> str:
        return f"{self.title(run.model)}{between}{STRATEGIES[run.balancing]}"

    def classes(self, model: str) -> list[str]:
        return self.study.data[self.study.data_of(model)].classes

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
        return (
            ", else ".join(parts + ["image"] * (1 not in known.values()))
            + ", joined with its near-duplicates"
        )

    def images(self, data: str, split: str | None = None) -> pd.DataFrame:
        """Id, label, group and split of a set's images."""
        rows = self.read(
            self.folder.overlap(data) if data in self.study.external else self.folder.split(data)
        )
        return rows[rows.split == split] if split else rows

    def _bootstrap(self, data: str, split: str | None) -> Bootstrap:
        return Bootstrap(self.images(data, split).group, self.study.resamples, self.study.seed)

    def _predictions(self, run: Run, split: str) -> tuple[np.ndarray, np.ndarray]:
        rows = self.read(self.folder.predictions(run))
        rows = rows[rows.split == split]
        return rows.label.map(self.classes(run.model).index).to_numpy(), _logits(rows)

    def _evaluation(self, run: Run, split: str = "test", calibrated: bool = False) -> Evaluation:
        truth, logits = self._predictions(run, split)
        probabilities = softmax(logits / (self.decision(run).temperature if calibrated else 1), axis=1)
        bootstrap = self.bootstrap(self.study.data_of(run.model), split)
        return Evaluation(truth, logits.argmax(axis=1), probabilities, bootstrap)

    def decision(self, run: Run, external: str | None = None) -> Decision:
        """Temperature and threshold. They are fitted on validation images and on nothing else."""
        classes = self.classes(run.model)
        merge = np.eye(len(classes))
        if external:
            matches = self.study.external[external].classes.values()
            merge = np.array([[label in match.ours for match in matches] for label in classes], float)
        return Decision.fit(*self._predictions(run, "validation"), merge)

    def _external_evaluation(self, run: Run, name: str) -> Evaluation:
        if name in self.unavailable:
            raise UnmeasuredError(self.unavailable[name])
        rows, matches = self.read(self.folder.external(run, name)), self.study.external[name].classes
        for title, match in matches.items():
            if not rows.label.isin(match.theirs).any():
                raise UnmeasuredError(f"No {title!r} image of {name} is independent of the study's own data.")
        index = {label: i for i, match in enumerate(matches.values()) for label in match.theirs}
        rule = self.decision(run, name)
        probabilities = rule.probabilities(_logits(rows))
        truth = rows.label.map(index).to_numpy()
        return Evaluation(truth, rule.predicted(probabilities), probabilities, self.bootstrap(name, "test"))

    def scores(self, run: Run, method: str, column: str) -> np.ndarray:
        """A heatmap score of each test image; NaN where it was not scored."""
        rows = self.read(self.folder.scores(run))
        test = self.images(self.study.data_of(run.model), "test")
        return (
            rows[rows.method == method]
            .set_index("id")
            .reindex(index=test.id, columns=[column])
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

    def pooled(self, runs: Sequence[Run], estimate: Callable[[Run], Estimate]) -> Estimate:
        """The mean of an estimate over runs that differ in their seed."""
        return over_seeds([estimate(run) for run in runs], zlib.crc32(str(runs[0]).encode()))

    def runs_behind(self, quantity: Quantity) -> list[Run]:
        """The trained networks that a quantity rests on."""
        model, study = quantity.model, self.study
        if model is None:
            return []
        if model not in study.models or quantity.balancing not in (None, *study.models[model].balancing):
            raise UnmeasuredError("This model is not trained at this scale.")
        if quantity.external and model not in getattr(study.external.get(quantity.external), "models", []):
            raise UnmeasuredError(f"{quantity.external} is not part of this scale.")
        if quantity.method and not study.heatmaps:
            raise UnmeasuredError("No heatmaps are drawn at this scale.")
        return study.explained(model) if quantity.method else study.repeats(model, quantity.balancing)

    def _of_run(self, q: Quantity, run: Run) -> Estimate:
        if q.metric == "parameters":
            count = read_json(self.folder.summary(run))["parameters"]
            return Estimate(count, np.full(self.study.resamples, float(count)), self.study.resamples)
        if q.method:
            values = self.scores(run, q.method, q.column)
            if np.isnan(values).all():
                raise UnmeasuredError(
                    f"No explained image has a {q.region} mask." if q.region else "Not scored."
                )
            return self.bootstrap(self.study.data_of(run.model), "test").mean(values)
        labels = list(self.study.external[q.external].classes) if q.external else self.classes(run.model)
        evaluation = (
            self.external_evaluation(run, q.external) if q.external else self.evaluation(run, q.split)
        )
        return evaluation.estimate(q.metric, None if q.label is None else labels.index(q.label))

    def measure(self, quantity: Quantity) -> Estimate:
        """A quantity of the test images, or for preprocessing SSIM of all images."""
        if runs := self.runs_behind(quantity):
            return self.pooled(runs, lambda run: self._of_run(quantity, run))
        data = quantity.data or next(iter(self.study.data))
        values = self.ssim(data, quantity.size)
        return self.bootstrap(data, None).mean(
            values.where(self.images(data).label == quantity.label) if quantity.label else values
        )

    def validation_score(self, runs: Sequence[Run]) -> Estimate:
        return self.pooled(runs, lambda run: self.evaluation(run, "validation").estimate("balanced_accuracy"))

    def learnt(self, run: Run) -> bool:
        """Whether the whole interval of validation balanced accuracy lies above chance."""
        return self.validation_score([run]).interval[0] > 1 / len(self.classes(run.model))
