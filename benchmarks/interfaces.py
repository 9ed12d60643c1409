"""Each command, public function and rule, on small and large inputs."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from commands import HEATCHECK, chests, timed, used
from tabulate import tabulate

import heatcheck

MODEL = "results/demo/signal_balanced/models/cnn-none-1.keras"


def commands(folder: Path) -> Iterator[list]:
    def seconds(*arguments: object, repeats: int = 1) -> float:
        return float(np.median([timed(HEATCHECK, *arguments, folder=folder)[0] for _ in range(repeats)]))

    yield ["--help", "", seconds("--help", repeats=5), 0.5]
    yield ["run", "the demo of all five studies", seconds("run", "--cores", 2), 300]
    yield ["run", "the same, with nothing to do", seconds("run", "--cores", 2, repeats=3), 5]
    for count in (100, 1000):
        data, what = chests(folder / str(count), count, 299), f"{count:,} images of 299 px"
        yield ["new", what, seconds("new", data, "--out", f"{count}.yaml"), None]
        yield ["audit", what, seconds("audit", data, "--out", f"audit{count}"), None]
    for count in (10, 100):
        data, what = chests(folder / f"few{count}", count, 299), f"{count} images, the demo's CNN"
        yield [
            "explain",
            what,
            seconds("explain", MODEL, data, "--method", "gradcam", "--out", f"maps{count}"),
            None,
        ]


def functions(folder: Path) -> Iterator[list]:
    def twice(call: Callable[..., object], *arguments: object, **options: object) -> list[float]:
        times = [time.perf_counter()]
        for _ in range(2):
            call(*arguments, **options)
            times.append(time.perf_counter())
        return list(1000 * np.diff(times))

    for size in (256, 2048):
        path = next(chests(folder / f"side{size}", 1, size).rglob("*.png"))
        yield ["read_image", f"{size} px", *twice(heatcheck.read_image, path)]
        levels = 1 + np.rint(255 * heatcheck.read_image(path)).astype(int)
        yield ["radiomics.features", f"{size} px", *twice(heatcheck.radiomics.features, levels)]
    yield ["load", "the demo's CNN", *twice(lambda: heatcheck.load(folder / MODEL))]
    model = heatcheck.load(folder / MODEL)
    images = np.stack([model.preprocessing(path) for path in (folder / "1000").rglob("*.png")])
    for count in (10, 1000):
        some, what = images[:count], f"{count:,} images"
        yield ["explain, Grad-CAM", what, *twice(heatcheck.explain, model, some)]
        maps = heatcheck.explain(model, some)
        yield ["score, deletion", what, *twice(heatcheck.score, model, some, maps, metrics=["deletion"])]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tables = {("heatcheck", "Input", "Seconds", "Target"): list(commands(Path(scratch)))}
        tables["Rule", "Jobs in the demo", "CPU seconds", "Peak GB"] = [
            [rule, len(jobs), np.sum(jobs, axis=0)[0], np.max(jobs, axis=0)[1]]
            for rule, jobs in used(Path(scratch, "results")).items()
        ]
        tables["Function", "Input", "First call, ms", "Second"] = list(functions(Path(scratch)))
    for headers, rows in tables.items():
        print(tabulate(rows, headers, "github", floatfmt=".1f"), end="\n\n")
