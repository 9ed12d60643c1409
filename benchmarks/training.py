"""From image files to a saved model and its test accuracy: `heatcheck run` beside a plain Keras script."""

import argparse
import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from commands import chests, run_study, timed
from tabulate import tabulate

from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.inspection import inspect
from heatcheck.data.listing import list_images
from heatcheck.data.predictions import stored_logits
from heatcheck.data.splits import partition
from heatcheck.files import read_csv

# Images, target, and the model as both sides read it.
CASES = {
    "frozen": (1000, 10, {
        "input": {"size": 224},
        "trunk": {"architecture": "resnet50", "tune": "none"},
        "head": {"dense": [256]},
        "training": {"epochs": 15, "batch_size": 32, "learning_rate": 0.001, "patience": None},
    }),
    "cnn": (1700, 2.5, {
        "input": {"size": 128, "channels": 1},
        "trunk": {"architecture": "cnn", "filters": [16, 32, 64, 128, 256]},
        "head": {"pooling": "flatten", "dense": [128]},
        "training": {"epochs": 20, "batch_size": 32, "learning_rate": 0.001, "patience": None},
    }),
    "tuned": (320, 1.5, {
        "input": {"size": 224},
        "trunk": {"architecture": "resnet50", "tune": "all"},
        "head": {"dense": []},
        "training": {"epochs": 3, "batch_size": 16, "learning_rate": 0.0001, "patience": None},
    }),
}  # fmt: skip
SHARES = {"train": 0.7, "val": 0.15, "test": 0.15}


def lay_out(source: Path | None, folder: Path, count: int) -> list[str]:
    """Split folders of class folders, and the classes. Each patient and copy stays in one split."""
    rows = list_images(source or chests(folder.parent / "phantom", count, 299)).rows
    rows, thumbnails = inspect(rows.sample(min(count, len(rows)), random_state=0).reset_index(drop=True), 2)
    parts = partition(
        rows.label.to_numpy(), group_images(rows, near_copies(rows, thumbnails)), list(SHARES.values()), 0
    )
    for row, part in zip(rows.itertuples(), parts, strict=True):
        (place := folder / list(SHARES)[part] / row.label).mkdir(parents=True, exist_ok=True)
        (place / f"{row.Index}{Path(row.image).suffix}").write_bytes(Path(row.image).read_bytes())
    return sorted(set(rows.label))


def race(name: str, source: Path | None, folder: Path) -> list:
    count, target, model = CASES[name]
    classes = lay_out(source, folder / "images", count)
    study = {"threads": 2, "data": {"own": {"path": "images", "classes": classes}}, "models": {"net": model}}
    ours = run_study(study, folder, "models/net-none-1.keras")
    test = read_csv(folder / "results/full/study/runs/net-none-1/predictions.csv").query("split == 'test'")
    accuracy = np.mean(stored_logits(test).argmax(axis=1) == test.label.map(classes.index))
    print(f"{name}: heatcheck took {ours:.0f} s", flush=True)
    (folder / "model.json").write_text(json.dumps(model))
    script = Path(__file__).resolve().with_name("plain_keras.py")
    theirs, printed = timed(sys.executable, script, "model.json", "images", folder=folder)
    verdict = "met" if theirs / ours >= target else "missed"
    return [
        name,
        theirs,
        ours,
        theirs / ours,
        target,
        verdict,
        float(printed.split()[-1]),
        accuracy,
        len(test),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a table or class folders (default: phantoms)")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    arguments, rows = parser.parse_args(), []
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")  # for the plain script too
    for case in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            rows.append(race(case, arguments.data, Path(scratch)))
    headers = ["Case", "Plain, s", "Ours, s", "Ratio", "Target", "", "Plain accuracy", "Ours", "Test images"]
    print(tabulate(rows, headers, "github", floatfmt=("", ".0f", ".0f", ".1f", "g", "", ".3f", ".3f")))
