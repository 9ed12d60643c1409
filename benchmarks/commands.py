"""Timing whole commands, as a user waits for them, and making their inputs."""

import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import yaml
from PIL import Image

from heatcheck.data.phantom import chest
from heatcheck.steps import usage

HEATCHECK = Path(sys.executable).with_name("heatcheck")
CLASSES = ("COVID", "Lung_Opacity", "Normal", "Viral Pneumonia")


def timed(*command: object, folder: Path) -> tuple[float, str]:
    """Seconds from start to exit, and what was printed."""
    started = time.perf_counter()
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)
    return time.perf_counter() - started, done.stdout


def run_study(study: dict, folder: Path, *targets: str) -> float:
    """Seconds to make these files of the study's folder, which is results/full/study."""
    (folder / "study.yaml").write_text(yaml.safe_dump({"title": "Benchmark", **study}))
    wanted = [f"full/study/{target}" for target in targets]
    return timed(HEATCHECK, "run", "study.yaml", "--cores", 2, "--", "--quiet=rules", *wanted, folder=folder)[
        0
    ]


def used(results: Path) -> dict[str, list[tuple[float, float]]]:
    """Each job's CPU seconds and peak gigabytes, by rule."""
    found = defaultdict(list)
    for log in sorted(results.glob("*/*/logs/*.log")):
        found[log.stem.split("-")[0]].append(usage.of_job(log))
    return found


def chests(folder: Path, count: int, size: int, seed: int = 0) -> Path:
    """Phantoms in class folders."""
    for index in range(count):
        (place := folder / CLASSES[index % 4]).mkdir(parents=True, exist_ok=True)
        pixels = chest(place.name, size=size, seed=seed + index).image
        Image.fromarray(np.uint8(255 * pixels)).save(place / f"{seed + index}.png", compress_level=1)
    return folder
