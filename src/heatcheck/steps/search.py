"""Choose the settings of the texture matrices, for each fold, on its validation images."""

import json
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from heatcheck.data.splits import in_fold, interleaved
from heatcheck.data.store import Store
from heatcheck.files import read_csv, write_csv
from heatcheck.parallel import each
from heatcheck.radiomics import NAMES, features, quantise
from heatcheck.study.models import Search
from heatcheck.study.texture import Texture


def _features(images: Store, texture: Texture, row: int) -> dict[str, float]:
    levels = quantise(images[row].mean(axis=-1), texture.levels)
    rest = texture.model_dump(exclude={"form", "levels"})
    return features(levels, levels > 0, texture.levels, **rest) if levels.any() else dict.fromkeys(NAMES, 0.0)


def _auc(table: pd.DataFrame, train: pd.DataFrame, validation: pd.DataFrame) -> float:
    model = make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced", max_iter=1000))
    chances = model.fit(table.loc[train.id], train.label).predict_proba(table.loc[validation.id])
    return float(
        np.mean(
            [
                roc_auc_score(validation.label == name, one)
                for name, one in zip(model.classes_, chances.T, strict=True)
            ]
        )
    )


def run(
    *, store: Path, split: Path, settings: Search, folds: int | None, seed: int, workers: int, search: Path
) -> None:
    stored, images = read_csv(split), Store(store)

    def drawn(fold: int, name: str, share: float) -> pd.DataFrame:
        rows = in_fold(stored, fold).query("split == @name")
        return rows.iloc[interleaved(rows.label, seed)[: int(share * settings.images)]]

    parts = {
        fold: (drawn(fold, "train", 0.75), drawn(fold, "validation", 0.25))
        for fold in (range(1, folds + 1) if folds else [0])
    }
    ids, rows = np.unique(np.concatenate([part.id for pair in parts.values() for part in pair])), []
    for candidate in settings.candidates:
        found = pd.DataFrame(
            each(partial(_features, images, Texture(**candidate)), list(ids), workers, "features"), ids
        )
        rows += [
            {"fold": fold, "settings": json.dumps(candidate), "auc": _auc(found, *pair)}
            for fold, pair in parts.items()
        ]
    table = pd.DataFrame(rows)
    write_csv(search, table.assign(chosen=table.index.isin(table.groupby("fold").auc.idxmax())))
