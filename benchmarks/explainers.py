"""Time heatcheck's explainers beside Xplique, tf-keras-vis, lime and shap, and print each target's ratio."""

import argparse
import functools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import keras
import numpy as np
from contenders import PEERS, Call, ours
from profiling import kernel_seconds
from sampling_error import matching_samples
from subjects import Subject, imagenet_classifier, pixels
from tabulate import tabulate

from heatcheck import backend

SIZE, BATCH, SMALL_BATCH = 224, 8, 2
# Work: images in a call, timed calls after the first, and the target against each peer.
GRADIENTS = {
    "gradcam": (BATCH, 5, {"Xplique": 1.3, "tf-keras-vis": 5}),
    "saliency": (BATCH, 5, {"Xplique": 1.3, "tf-keras-vis": 2.5}),
    "smoothgrad": (SMALL_BATCH, 2, {"Xplique": 1.3, "tf-keras-vis": 2.5}),
    "integrated_gradients": (SMALL_BATCH, 2, {"Xplique": 1.3}),
}
SEVEN_METHODS = [*GRADIENTS, "occlusion", "lime", "shap"]
PARTS = ("gradients", "occlusion", "vgg", "sampling", "curves")


def timed(call: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


@dataclass
class Results:
    rows: list[list] = field(default_factory=list)
    against_xplique: dict[str, np.ndarray] = field(default_factory=dict)

    def add(
        self, work: str, peer: str, seconds: list[float], target: float | None, first: list[float]
    ) -> None:
        """`seconds` an image and those of the `first` call are the peer's, then ours."""
        ratio = seconds[0] / seconds[1]
        verdict = "" if target is None else "met" if ratio >= target else "missed"
        self.rows.append([work, peer, *seconds, ratio, target, verdict, *first])
        if peer == "Xplique":
            self.against_xplique[work.split()[0]] = np.array(seconds)
        print(f"{work}: {ratio:.2f} times as fast as {peer}", flush=True)

    def __str__(self) -> str:
        headers = [
            "Work",
            "Peer",
            "Peer, s",
            "Ours, s",
            "Ratio",
            "Target",
            "",
            "Peer's first call, s",
            "Ours",
        ]
        return tabulate(
            self.rows, headers, "github", floatfmt=("", "", ".3f", ".3f", ".2f", "g", "", ".1f", ".1f")
        )


def profile(title: str, call: Callable[[], object], images: int) -> None:
    seconds = kernel_seconds(call)
    shares = ", ".join(f"{kind} {1000 * total / images:.1f}" for kind, total in seconds.most_common(8))
    print(f"{title}, ms an image in kernels: {1000 * seconds.total() / images:.1f} ({shares})", flush=True)


def race(
    results: Results, work: str, subject: Subject, count: int, repeats: int, targets: dict, name: str = ""
) -> None:
    """The libraries take turns, so that a slow spell of the machine falls on all of them."""
    makers = {"heatcheck": ours} | {peer: PEERS[peer] for peer in targets}
    calls: dict[str, Call] = {who: make(work, subject.fresh(slice(count))) for who, make in makers.items()}
    first = {who: timed(call) for who, call in calls.items()}
    warm = dict(
        zip(
            calls,
            np.median([[timed(c)[0] for c in calls.values()] for _ in range(repeats)], axis=0) / count,
            strict=True,
        )
    )
    for peer, target in targets.items():
        results.add(
            name or work,
            peer,
            [warm[peer], warm["heatcheck"]],
            target,
            [first[peer][0], first["heatcheck"][0]],
        )
    if work == "occlusion":
        mine, theirs = first["heatcheck"][1], first["Xplique"][1]
        gap = (np.abs(mine - theirs).max(axis=(1, 2)) / np.ptp(theirs, axis=(1, 2))).max()
        print(f"{name or work}: differs from Xplique's map by at most {gap:.1e} of its range")
    if any(target and warm[peer] < target * warm["heatcheck"] for peer, target in targets.items()):
        for who in ("heatcheck", "Xplique"):
            profile(f"{name or work}, {who}", calls[who], count)


def sampling(results: Results, subject: Subject, small: Subject, samples: int, runs: int) -> None:
    """One call each, compilation included, at the sample counts that give equal errors on `small`."""
    target = 1.7 if backend.fastest_precision() == "float32" else 3
    for work in ("lime", "shap"):
        for peer, needed in matching_samples(work, ["Xplique", work], small, samples, runs).items():
            seconds = [
                timed(functools.partial(make(work, subject.fresh([0])), count, 0))[0]
                for make, count in ((PEERS[peer], samples), (ours, needed))
            ]
            results.add(f"{work} ({samples} samples, ours {needed})", peer, seconds, target, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="*", type=Path, help="image files (default: chest phantoms)")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--samples", type=int, default=1000, help="the peers' LIME and SHAP samples")
    parser.add_argument("--error-size", type=int, default=96, help="image side at which errors are measured")
    parser.add_argument("--error-runs", type=int, default=4, help="independent runs behind each error")
    arguments = parser.parse_args()
    backend.configure(threads=arguments.threads)
    keras.utils.set_random_seed(0)
    print(f"{backend.device_name()}, {arguments.threads} threads, oneDNN: {backend.uses_onednn()}")

    results, images = Results(), pixels(arguments.images, BATCH, SIZE)
    resnet = Subject.of(imagenet_classifier("resnet50.a1_in1k"), images, BATCH)
    if "gradients" in arguments.only:
        for work, settings in GRADIENTS.items():
            race(results, work, resnet, *settings)
    if "occlusion" in arguments.only:
        race(results, "occlusion", resnet, SMALL_BATCH, 1, {"Xplique": 2.5})
    if "vgg" in arguments.only:
        vgg = Subject.of(imagenet_classifier("vgg16.tv_in1k"), images[:SMALL_BATCH], BATCH)
        race(results, "occlusion", vgg, SMALL_BATCH, 1, {"Xplique": 5}, "VGG16 occlusion")
    if "sampling" in arguments.only:
        small = Subject.of(
            imagenet_classifier("resnet18.a1_in1k"),
            pixels(arguments.images, SMALL_BATCH, arguments.error_size),
            50,
        )
        sampling(results, resnet, small, arguments.samples, arguments.error_runs)
    if "curves" in arguments.only:
        race(results, "curves", resnet, len(SEVEN_METHODS), 1, {"Xplique": None})
    if results.against_xplique.keys() >= {*SEVEN_METHODS, "curves"}:
        each = results.against_xplique
        total = sum(each[work] + each["curves"] for work in SEVEN_METHODS)
        results.add("seven methods with curves", "Xplique", list(total), 2, [None, None])
    print(f"\n{results}")


if __name__ == "__main__":
    main()
