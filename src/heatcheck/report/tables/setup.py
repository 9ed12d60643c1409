"""Tables of what went into a study: its images, settings and cost."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from heatcheck.data.manifest import SPLITS
from heatcheck.files import read_json
from heatcheck.report.results import STRATEGIES, Results
from heatcheck.report.table import Interval
from heatcheck.study.models import Model
from heatcheck.study.outputs import Quantity

Rows = Iterator[dict[str, Any]]


def dataset(results: Results, spec: Any) -> Rows:
    for name, data in results.study.data.items():
        manifest, images = results.read(results.folder.manifest(name)), results.images(name)
        for label in data.classes:
            rows, own = manifest[manifest.label == label], images[images.label == label]
            yield {
                "Data": name,
                "Class": label,
                "Images": len(rows),
                "Groups": own.group.nunique(),
                **{split.capitalize(): int((own.split == split).sum()) for split in SPLITS},
                "Lung masks": int((rows.lung_mask != "").sum()),
                "Lesion masks": int((rows.lesion_mask != "").sum()),
                "With boxes": int((rows.boxes != "").sum()),
            }


def _described(model: Model) -> dict[str, str]:
    trunk, head, training = model.trunk, model.head, model.training
    tuned = {"all": "all", "none": "head only"}.get(trunk.tune, f"head, and from {trunk.tune}")
    layers = [
        f"{head.pooling} pooling".replace("flatten pooling", "flatten"),
        *["batch norm"] * head.batch_norm,
    ]
    warp, plateau = training.augmentation, training.plateau
    return {
        "Input": f"{model.input.size} x {model.input.size} x {model.input.channels}",
        "Trunk": trunk.architecture + ("" if trunk.weights else f" ({', '.join(map(str, trunk.filters))})"),
        "Initial weights": f"ImageNet, timm {trunk.weights}" if trunk.weights else "random",
        "Trained layers": tuned,
        "Head": ", ".join([*layers, *(f"dense {units}" for units in head.dense), "softmax"]),
        "Dropout": f"{head.dropout:g}",
        "Epochs, at most": str(training.epochs),
        "Early stopping": f"patience {training.patience}" if training.patience else "none",
        "Batch size": str(training.batch_size),
        "Adam learning rate": f"{training.learning_rate:g}"
        + (f", x{plateau.factor:g} at patience {plateau.patience}" if plateau else ""),
        "Augmentation": f"{warp.rotation:g} degrees, shift {warp.shift:.0%}, zoom {warp.zoom:.0%}"
        + ", flip" * warp.flip
        if warp
        else "none",
        "Balancing": ", ".join(STRATEGIES[strategy] for strategy in model.balancing),
    }


def settings(results: Results, spec: Any) -> Rows:
    described = {results.title(name): _described(model) for name, model in results.study.models.items()}
    for parameter in next(iter(described.values())):
        yield {"Parameter": parameter} | {title: values[parameter] for title, values in described.items()}


def fidelity(results: Results, spec: Any) -> Rows:
    for name, data in results.study.data.items():
        labels = results.images(name).label
        for size in sorted({view.size for view in results.study.inputs(name).values()}):
            for label in [*data.classes, None]:
                values = results.ssim(name, size)[(labels == label) | (label is None)]
                yield {
                    "Data": name,
                    "Input size": size,
                    "Class": label or "All",
                    "SSIM": Interval.of(
                        results.measure(Quantity(metric="ssim", data=name, size=size, label=label))
                    ),
                    "Deviation": values.std(),
                    "Lowest": values.min(),
                }


def overlap(results: Results, spec: Any) -> Rows:
    reasons = {"copy": "Copies", "patient": "Same patient", "related": "Grouped with those", "test": "Tested"}
    for name in results.externals:
        images = results.images(name)
        for title, match in results.study.external[name].classes.items():
            status = images.split[images.label.isin(match.theirs)]
            yield {
                "Set": name,
                "Class": title,
                "Its labels": ", ".join(match.theirs),
                "Our classes": ", ".join(match.ours),
                "Images": len(status),
                **{heading: int((status == reason).sum()) for reason, heading in reasons.items()},
            }


def efficiency(results: Results, spec: Any) -> Rows:
    for run in results.study.variants:
        summary, history = read_json(results.folder.summary(run)), results.read(results.folder.history(run))
        yield {
            "Model": results.variant_title(run),
            "Parameters": summary["parameters"],
            "Trained parameters": summary["trained_parameters"],
            "Training examples": summary["examples"],
            "Epochs run": len(history),
            "Best epoch": int(history.epoch[history.val_loss.idxmin()]),
        }


def timings(results: Results, spec: Any) -> Rows:
    for variant in results.study.variants:
        runs = results.study.repeats(variant.model, variant.balancing)
        times = [read_json(results.folder.timings(run)) for run in runs]
        mean = {key: float(np.mean([one[key] for one in times])) for key in times[0]}
        summary = read_json(results.folder.summary(variant))
        yield {
            "Model": results.variant_title(variant),
            "Training (s)": mean["training"],
            "Frozen trunk, once (s)": mean["frozen_trunk"] or None,
            "An image, in a batch of 4 (ms)": 1000 * mean["latency"],
            "Device": summary["device"],
            "Threads": results.study.threads,
            "Training precision": summary["precision"],
        }
