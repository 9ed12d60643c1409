"""How time and memory grow: the data steps on 20,000 and 200,000 images, and explaining 100 and 1,000."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
from commands import run_study, used
from PIL import Image
from tabulate import tabulate

SIDE = 64
STUDY = {
    "data": {"own": {"path": "images", "classes": ["a", "b"]}},
    "models": {
        "net": {
            "input": {"size": 32, "channels": 1},
            "trunk": {"architecture": "cnn", "filters": [8, 16]},
            "training": {"epochs": 1},
        }
    },
}


def scatter(folder: Path, count: int) -> None:
    """Unrelated pictures of smooth noise."""
    rng = np.random.default_rng(count)
    for index in range(count):
        (place := folder / "ab"[index % 2]).mkdir(parents=True, exist_ok=True)
        coarse = Image.fromarray(rng.integers(256, size=(16, 16), dtype=np.uint8))
        coarse.resize((SIDE, SIDE), Image.Resampling.BICUBIC).save(place / f"{index}.png", compress_level=0)


def measure(count: int, explained: list[int], folder: Path) -> list[list]:
    scatter(folder / "images", count)
    wall = run_study(STUDY, folder, "data/gate.passed", "data/own/audit.json")
    rows = [
        [rule, count, *jobs[0]]
        for rule, jobs in used(folder / "results").items()
        if rule not in ("download", "gate")
    ]
    rows.append(["all these, wall time", count, wall, None])
    rows.append(["nothing to do, wall time", count, run_study(STUDY, folder, "data/gate.passed"), None])
    for images in explained:
        run_study(STUDY | {"heatmaps": {"images": images}}, folder, "runs/net-none-1/heatmaps-main.csv")
        rows.append(["explain", images, *used(folder / "results")["explain"][0]])
    return rows


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[20_000, 200_000])
    rows = []
    for place, count in enumerate(parser.parse_args().counts):
        with tempfile.TemporaryDirectory() as scratch:
            rows += measure(count, [] if place else [100, 1000], Path(scratch))
    print(
        tabulate(
            sorted(rows),
            ["Rule", "Images", "CPU seconds", "Peak GB"],
            "github",
            ("", "", ".1f", ".2f"),
            intfmt=",",
        )
    )
