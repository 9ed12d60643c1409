"""Any number that can be measured from a study's stored results. No model is needed."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import softmax

from heatcheck.data.predictions import stored_logits
from heatcheck.files import read_json
from heatcheck.metrics.calibration import Decision
from heatcheck.metrics.catalogue import STORED, YES_OR_NO
from heatcheck.metrics.classification import Evaluation
from heatcheck.report.stored import Stored, UnmeasuredError
from heatcheck.stats.bootstrap import Bootstrap, Estimate, over_folds, over_seeds
from heatcheck.study.models import DECIDERS
from heatcheck.study.outputs import Quantity
from heatcheck.study.runs import Run
from heatcheck.study.study import Study


class Results(Stored):
    def __init__(self, study: Study, folder: Path, unavailable: dict[str, str]) -> None:
        super().__init__(study, folder, unavailable)
        self._bootstrap = cache(lambda groups: Bootstrap(groups, study.resamples, study.seed))
        self.evaluation = cache(self._evaluation)

    def bootstrap(self, rows: pd.DataFrame) -> Bootstrap:
        """Rows of the same groups in the same order get the same resamples, so their estimates are paired."""
        return self._bootstrap(tuple(rows.group))

    def labels(self, run: Run) -> list[str]:
        """The classes in which a run is scored."""
        return (
            list(self.study.external[run.on].classes)
            if run.on in self.study.external
            else self.classes(run.model)
        )

    def decision(self, run: Run) -> Decision:
        """One network's temperature and threshold, fitted on its validation images and nothing else."""
        classes = self.classes(run.model)
        merge = np.eye(len(classes))
        if external := self.study.external.get(run.on):
            merge = np.array(
                [[label in one.ours for one in external.classes.values()] for label in classes], float
            )
        rows = self.predictions(run if run.on in DECIDERS else run._replace(on=""), "validation")
        return Decision.fit(rows.label.map(classes.index).to_numpy(), stored_logits(rows), merge)

    def _decided(self, network: Run, split: str, calibrated: bool) -> pd.DataFrame:
        rows, labels = self.predictions(network, split), self.labels(network)
        if external := self.study.external.get(network.on):
            for title, match in external.classes.items():
                if not rows.label.isin(match.theirs).any():
                    raise UnmeasuredError(
                        f"{network.on} has no {title!r} image that is independent of the study's own."
                    )
            index = {label: i for i, match in enumerate(external.classes.values()) for label in match.theirs}
            chances = (rule := self.decision(network)).probabilities(stored_logits(rows))
            predicted = rule.predicted(chances)
        elif rows.empty:
            raise UnmeasuredError(f"No {split} images are predicted at this scale.")
        else:
            index = {label: i for i, label in enumerate(labels)}
            chances = softmax(
                stored_logits(rows) / (self.decision(network).temperature if calibrated else 1), axis=1
            )
            predicted = stored_logits(rows).argmax(axis=1)
        return rows[["id", "group"]].assign(
            truth=rows.label.map(index), predicted=predicted, chances=list(chances)
        )

    def decided(self, run: Run, split: str = "test", calibrated: bool = False) -> pd.DataFrame:
        """Id, group, truth, predicted and chances, by id, in a row for each fold that predicts the image."""
        parts = [self._decided(network, split, calibrated) for network in self.study.folds(run)]
        return pd.concat(parts).sort_values("id", kind="stable")

    def _evaluation(self, run: Run, split: str = "test", calibrated: bool = False) -> Evaluation:
        rows = self.decided(run, split, calibrated)
        chances = np.stack(rows.chances.tolist())
        return Evaluation(rows.truth.to_numpy(), rows.predicted.to_numpy(), chances, self.bootstrap(rows))

    def pooled(self, runs: Sequence[Run], estimate: Callable[[Run], Estimate]) -> Estimate:
        """The mean of an estimate over runs that differ in their seed."""
        return over_seeds([estimate(run) for run in runs], zlib.crc32(str(runs[0]).encode()))

    def address(self, run: Run, metric: str, **where: Any) -> Quantity:
        """The quantity of a run, and of those that differ from it in their seed."""
        kind = "by" if run.on in DECIDERS else "external" if run.on in self.study.external else "input"
        named: dict[str, Any] = {"model": run.model, "balancing": run.balancing, kind: run.on or None}
        return Quantity(metric=metric, **named, **where)

    def _resolved(self, q: Quantity) -> Quantity:
        """A point of a sweep as the model and method that it is stored under."""
        if not q.sweep:
            return q
        for point in self.study.points:
            if point.sweep == q.sweep and {point.setting: point.value} == q.at:
                method = point.method if q.metric in STORED else None
                return q.model_copy(update={"model": point.model, "method": method})
        raise UnmeasuredError("This value is not part of the sweep at this scale.")

    def runs_behind(self, quantity: Quantity) -> list[Run]:
        """The trained networks that a quantity rests on."""
        q, study = self._resolved(quantity), self.study
        if q.model is None:
            return []
        if reason := self.unavailable.get(q.on) or (
            q.model not in study.trained and self.unavailable.get(q.model)
        ):
            raise UnmeasuredError(reason)
        if q.model not in study.trained or q.balancing not in (None, *study.trained[q.model].balancing):
            raise UnmeasuredError("This model is not trained at this scale.")
        runs = study.repeats(q.model, q.balancing, q.on)
        if q.on not in ("", *study.tested_on(q.model), *study.deciders(runs[0])):
            raise UnmeasuredError(f"{q.on} is not part of this scale.")
        if q.method and not (runs := self.explained(q.model, q.method, q)):
            raise UnmeasuredError("These heatmaps are not drawn at this scale.")
        return runs

    def _of_epochs(self, q: Quantity, run: Run, first: int, last: int) -> Estimate:
        """The mean of a learning curve over some epochs, which are the unit of its interval."""
        epochs = pd.concat(self.history(run)).query("@first <= epoch <= @last")
        if epochs.empty or epochs.epoch.max() < last:
            raise UnmeasuredError(f"Training ends before epoch {last} at this scale.")
        return self.bootstrap(epochs.assign(group=epochs.epoch)).mean(
            epochs["val_" * (q.split != "train") + q.metric]
        )

    def _of_run(self, q: Quantity, run: Run) -> Estimate:
        if q.metric == "parameters":
            count = read_json(self.folder.summary(self.study.folds(run)[0]))["parameters"]
            return Estimate(count, np.full(self.study.resamples, float(count)), self.study.resamples)
        if q.epochs:
            return self._of_epochs(q, run, *q.epochs)
        if q.method:
            values = self.scores(run, q.method, q.column, q.split)
            if np.isnan(values).all():
                raise UnmeasuredError(
                    f"No explained image has a {q.region} mask." if q.region else "Not scored."
                )
            mean = self.bootstrap(self.images(self.data(run), q.split)).mean(values)
            # A similarity that is always 1 is no count of successes.
            return mean if q.metric in YES_OR_NO else replace(mean, bounds=None)
        label = None if q.label is None else self.labels(run).index(q.label)
        return self.evaluation(run, q.split).estimate(q.metric, label)

    def measure(self, quantity: Quantity) -> Estimate:
        """A quantity of the test images, or for preprocessing SSIM of all images."""
        q = self._resolved(quantity)
        if runs := self.runs_behind(q):
            if q.split == "reserved":  # Every fold's network saw the same images, as repeated seeds do.
                runs = [network for run in runs for network in self.study.folds(run)]
            return self.pooled(runs, lambda run: self._of_run(q, run))
        if q.segmenter:
            rows = self.images(data := self.study.segmenters[q.segmenter].data)
            values = self.read(self.folder.dice(data, q.segmenter)).dice.where(rows.split == "test")
        else:
            rows = self.images(data := q.data or next(iter(self.study.data)))
            values = self.ssim(data, q.size)
        return self.bootstrap(rows).mean(values.where(rows.label == q.label) if q.label else values)

    def by_fold(self, first: Quantity, second: Quantity) -> list[float]:
        """The difference in each test fold, if the two are training procedures on the same folds."""
        sides = [(self._resolved(q), self.runs_behind(q)) for q in (first, second)]
        plain = all(
            runs and q.split == "test" and not (q.method or q.external or q.epochs) for q, runs in sides
        )
        if not plain or first.metric == "parameters" or len({str(runs[0]) for _, runs in sides}) == 1:
            return []
        values = [
            [self._of_run(q, one).value for run in runs for one in self.study.folds(run) if one.fold]
            for q, runs in sides
        ]
        return (
            [a - b for a, b in zip(*values, strict=False)]
            if len({self.data(runs[0]) for _, runs in sides}) == 1
            else []
        )

    def difference(self, first: Quantity, second: Quantity) -> Estimate:
        """Paired over folds where those carry the variance of training, and else over groups of images."""
        if differences := self.by_fold(first, second):
            folds = len(self.study.folds(self.runs_behind(first)[0]))
            return over_folds(differences, folds, self.study.resamples)
        return self.measure(first) - self.measure(second)

    def validation_score(self, runs: Sequence[Run]) -> Estimate:
        return self.pooled(runs, lambda run: self.evaluation(run, "validation").estimate("balanced_accuracy"))

    def learnt(self, run: Run) -> bool:
        """Whether the whole interval of the network's validation balanced accuracy lies above chance."""
        return self.validation_score([run._replace(on="", fold=0)]).interval[0] > 1 / len(
            self.classes(run.model)
        )
