"""Fit PLI's rules to one network, and let PLI and its baseline decide on the images held out."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import logit

from heatcheck import backend, pli
from heatcheck.data.predictions import with_logits
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.splits import held_out, in_fold
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv, write_json
from heatcheck.loading import load
from heatcheck.study.pli import Pli


@dataclass(frozen=True)
class _Inputs:
    """Some stored images as the network takes them, read only when indexed."""

    store: Store
    ids: np.ndarray
    preprocessing: Preprocessing

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, index: np.ndarray | slice) -> np.ndarray:
        return self.preprocessing.normalised(self.store[self.ids[index]])


def run(
    *,
    model: Path,
    store: Path,
    split: Path,
    fold: int,
    settings: dict[str, Pli],
    threads: int,
    rules: Path,
    with_rules: Path,
    by_pli: Path,
    by_logistic: Path,
) -> None:
    """`settings` holds the model's own under "pli", and those of each explainer that changes them."""
    backend.configure(threads=threads)
    classifier, rows = load(model), in_fold(read_csv(split), fold)

    def examples(chosen: pd.DataFrame) -> tuple[_Inputs, np.ndarray]:
        labels = chosen.label.map((classifier.class_names or []).index).to_numpy()
        return _Inputs(Store(store), chosen.id.to_numpy(), classifier.preprocessing), labels

    train, validation = (examples(rows[rows.split == name]) for name in ("train", "validation"))
    found = pli.fit_each(classifier, *train, *validation, settings=list(settings.values()))
    fitted = dict(zip(settings, found, strict=True))
    chances = pli.decide(classifier, fitted["pli"], examples(held_out(rows))[0])
    for name, path in (("pli", by_pli), ("logistic", by_logistic)):
        odds = logit(np.clip(np.float64(chances[name]), 1e-7, 1 - 1e-7))
        write_csv(path, with_logits(held_out(rows), np.column_stack([0 * odds, odds])))
    write_json(rules, {name: one.to_json() for name, one in fitted.items()})
    pli.save(fitted["pli"], model, with_rules)
