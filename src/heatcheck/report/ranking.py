"""Which explainer is the most faithful, if any is.

A method that is scored by its own kind of perturbation wins unfairly. So a winner must pass the sanity gate,
and beat the controls and its rivals under at least two ways of removing pixels.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from heatcheck.metrics.catalogue import METRICS
from heatcheck.report.table import Interval, PValue, Table, with_holm
from heatcheck.report.tables.heatmaps import heading, outcome
from heatcheck.stats.bootstrap import Bootstrap
from heatcheck.stats.paired import paired_t
from heatcheck.study.methods import CONTROLS, METHODS

SCHEMES = ("deletion", "insertion", "road")
# The rank correlation at which a map counts as no longer depending on the weights, or on the class.
SANITY_LIMITS = {"sanity_weights": 0.7, "sanity_class": 0.9}


@dataclass
class Ranking:
    """`scores` has a row for each `id` and `method`; `groups` has the group of each id in turn."""

    scores: pd.DataFrame
    groups: np.ndarray
    schemes: Sequence[str] = SCHEMES
    titles: dict[str, str] = field(default_factory=lambda: {name: one.title for name, one in METHODS.items()})

    @property
    def _needed(self) -> int:
        return min(2, len(self.schemes))

    def values(self, method: str, column: str) -> np.ndarray:
        rows = self.scores[self.scores.method == method].set_index("id")
        return rows.reindex(index=range(len(self.groups)), columns=[column]).to_numpy(float)[:, 0]

    @cached_property
    def _bootstrap(self) -> Bootstrap:
        return Bootstrap(self.groups)

    def mean(self, method: str, column: str) -> Interval:
        return Interval.of(self._bootstrap.mean(self.values(method, column)))

    @cached_property
    def order(self) -> list[str]:
        """Methods and controls by their mean rank over the schemes, best first."""
        means = self.scores.groupby("method", sort=False)[list(self.schemes)].mean()
        ranks = [means[name].rank(ascending=not METRICS[name].higher_is_better) for name in self.schemes]
        return list(pd.concat(ranks, axis=1).mean(axis=1).sort_values(kind="stable").index)

    @property
    def methods(self) -> list[str]:
        return [name for name in self.order if name not in CONTROLS]

    def is_sane(self, method: str) -> bool:
        weights, other_class = (self.mean(method, name).value for name in SANITY_LIMITS)
        # A map that only flips its sign still ignores the weights. For another class, flipping is right.
        return not (
            abs(weights) >= SANITY_LIMITS["sanity_weights"] or other_class >= SANITY_LIMITS["sanity_class"]
        )

    @cached_property
    def _tests(self) -> dict[tuple[str, str, str], dict[str, Any]]:
        pairs = [
            *combinations(self.methods, 2),
            *((one, other) for one in self.methods for other in CONTROLS),
        ]
        keys = [
            (*pair, scheme)
            for pair in sorted(pairs, key=lambda p: self.order.index(p[0]))
            for scheme in self.schemes
        ]
        tests = [
            paired_t(self.values(one, name), self.values(other, name), self.groups)
            for one, other, name in keys
        ]
        rows = with_holm([{"Difference": Interval(*test[:3]), "p": PValue(test.p)} for test in tests])
        return {
            key: row | {"The first is": outcome(key[2], row["Difference"].value, row["p"])}
            for key, row in zip(keys, rows, strict=True)
        }

    def beats(self, one: str, other: str, scheme: str) -> bool:
        if (one, other, scheme) in self._tests:
            return self._tests[one, other, scheme]["The first is"] == "better"
        return self._tests[other, one, scheme]["The first is"] == "worse"

    def wins(self, method: str, others: list[str] | tuple[str, ...]) -> int:
        """Under how many schemes the method beats all the others."""
        return sum(
            all(self.beats(method, other, name) for other in others if other != method)
            for name in self.schemes
        )

    @cached_property
    def trusted(self) -> list[str]:
        return [
            name for name in self.methods if self.is_sane(name) and self.wins(name, CONTROLS) >= self._needed
        ]

    @property
    def winner(self) -> str | None:
        rivals = [*CONTROLS, *filter(self.is_sane, self.methods)]
        return next((name for name in self.trusted if self.wins(name, rivals) >= self._needed), None)

    def summary(self) -> str:
        count, trusted = len(set(self.groups)), ", ".join(self.titles[name] for name in self.trusted)
        failed = ", ".join(self.titles[name] for name in self.methods if not self.is_sane(name))
        gate = (
            f" These barely change with the model's weights or the class, and are ruled out: {failed}."
            * bool(failed)
        )
        how = f"in {self._needed} of {len(self.schemes)} tests of faithfulness"
        if count < 2:
            return "No clear winner: one image or patient cannot rank methods. Give 30 or more."
        if self.winner and len(self.methods) == 1:
            return f"{trusted} beats the controls {how}."
        if self.winner:
            return (
                f"{self.titles[self.winner]} is the most faithful: it beats the controls and its rivals "
                f"{how}.{gate}"
            )
        if self.trusted:
            return (
                f"No clear winner. Better than the controls {how}, but not than every rival: {trusted}.{gate}"
            )
        few = f" With {count} independent images or groups only a large difference could show." * (count < 30)
        return (
            f"No clear winner: no method beats all the controls {how}, so none of these maps is shown to "
            f"reflect the model. {self.titles[self.methods[0]]} ranks first.{gate}{few}"
        )

    def table(self) -> Table:
        rows = []
        for method in self.order:
            row: dict[str, Any] = {"Map": self.titles[method]}
            row |= {heading(name): self.mean(method, name) for name in self.schemes}
            row["Empty maps"] = int(self.values(method, "empty").sum())
            if method not in CONTROLS:
                row["Beats all controls"] = f"{self.wins(method, CONTROLS)} of {len(self.schemes)} schemes"
                row["Sanity gate"] = "passed" if self.is_sane(method) else "failed"
            rows.append(row)
        return Table("Maps by their mean rank over three ways of removing pixels, with 95% intervals.", rows)

    def test_table(self) -> Table:
        rows = [
            {"Map": self.titles[one], "Against": self.titles[other], "Metric": heading(scheme), **result}
            for (one, other, scheme), result in self._tests.items()
        ]
        return Table("Paired t-tests over independent images, Holm-adjusted together.", rows)

    def means_table(self, caption: str, metrics: list[str], prefix: str = "") -> Table:
        """Other scores, of the maps that have them."""
        rows = [
            {"Map": self.titles[method], "Images": count}
            | {heading(name): self.mean(method, prefix + name) for name in metrics}
            for method in self.order
            if (count := int(np.isfinite(self.values(method, prefix + metrics[0])).sum()))
        ]
        return Table(caption, rows)
