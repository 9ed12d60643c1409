"""The stored form of predictions: a row an image, and a column for each class in the study's order."""

import numpy as np
import pandas as pd


def with_logits(rows: pd.DataFrame, logits: np.ndarray) -> pd.DataFrame:
    return rows.assign(**{f"logit_{index}": column for index, column in enumerate(logits.T)})


def stored_logits(rows: pd.DataFrame) -> np.ndarray:
    return rows.filter(like="logit_").to_numpy()
