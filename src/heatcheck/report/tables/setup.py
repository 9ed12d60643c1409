"""Tables of what went into a study: its images, settings and cost."""

import numpy as np

from heatcheck.data.manifest import SPLITS
from heatcheck.files import read_json
from heatcheck.report.results import Results
from heatcheck.report.stored import STRATEGIES
from heatcheck.report.table import Interval, Rows
from heatcheck.study.models import SMALL, Model, Training
from heatcheck.study.outputs import Output, Quantity


def dataset(results: Results, spec: Output) -> Rows:
    for name, data in results.study.data.items():
        manifest, images = results.read(results.folder.manifest(name)), results.images(name, fold=1)
        for label in data.classes:
            rows, own = manifest[manifest.label == label], images[images.label == label]
            yield {
                "Data": name,
                "Class": label,
                "Images": len(rows),
                "Groups": own.group.nunique(),
                **{
                    split.capitalize(): int((own.split == split).sum())
                    for split in [*SPLITS, *["reserved"] * bool(data.split.reserve)]
                },
                "Lung masks": int((rows.lung_mask != "").sum()),
                "Lesion masks": int((rows.lesion_mask + rows.polygon != "").sum()),
                "With boxes": int((rows.boxes != "").sum()),
            }


def _rate(training: Training) -> str:
    parts = [f"{training.optimizer} {training.learning_rate:g}".replace("adam", "Adam").replace("sgd", "SGD")]
    parts += [f"x{factor:g} for {pattern}" for pattern, factor in training.rates.items()]
    if training.plateau:
        parts.append(f"x{training.plateau.factor:g} at patience {training.plateau.patience}")
    if training.decay:
        parts.append(f"x{training.decay.factor:g} every {training.decay.every} epochs")
    if first := training.head_first:
        rate = first.learning_rate or training.learning_rate
        parts.append(f"after {first.epochs} epochs of the head alone at {rate:g}")
    return ", ".join(parts)


def described(model: Model) -> dict[str, str]:
    trunk, head, training = model.trunk, model.head, model.training
    tuned = {"all": "all", "none": "head only"}.get(trunk.tune, f"head, and from {trunk.tune}")
    layers = [
        {"flatten": "flatten", "average_2x2": "2 x 2 average, flatten"}.get(
            head.pooling, f"{head.pooling} pooling"
        ),
        *["batch norm"] * head.batch_norm,
    ]
    warp = training.augmentation.model_dump(exclude_defaults=True) if training.augmentation else {}
    size = f" ({', '.join(map(str, trunk.filters))})" * (
        trunk.architecture in SMALL
    ) + f" x {trunk.width:g}" * (trunk.width != 1)
    return {
        "Input": f"{model.input.size} x {model.input.size} x {model.input.channels}, {model.input.title}"
        + f", denoised by {model.input.denoise:g} px" * bool(model.input.denoise),
        "Sees": f"texture {model.texture.form}" if model.texture else "pixels",
        "Trunk": trunk.architecture + size,
        "Initial weights": f"ImageNet, timm {trunk.weights}" if trunk.weights else "random",
        "Trained layers": tuned,
        "Head": ", ".join([*layers, *(f"dense {units}" for units in head.dense), "softmax"]),
        "Dropout": f"{head.dropout:g}",
        "Epochs, at most": str(training.epochs) + f" of {training.steps} steps" * bool(training.steps),
        "Early stopping": f"patience {training.patience} on {training.monitor}"
        if training.patience
        else "none",
        "Epoch kept": training.keep,
        "Batch size": str(training.batch_size),
        "Learning rate": _rate(training),
        "L2": f"{training.l2:g}",
        "Augmentation": ", ".join(name + f" {amount:g}" * (name != "flip") for name, amount in warp.items())
        or "none",
        "Balancing": ", ".join(STRATEGIES[strategy] for strategy in model.balancing),
    }


def settings(results: Results, spec: Output) -> Rows:
    columns = {results.title(name): described(results.study.models[name]) for name in results.models(spec)}
    for parameter in next(iter(columns.values()), []):
        yield {"Parameter": parameter} | {title: values[parameter] for title, values in columns.items()}


def fidelity(results: Results, spec: Output) -> Rows:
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


def overlap(results: Results, spec: Output) -> Rows:
    reasons = {"copy": "Copies", "patient": "Same patient", "related": "Grouped with those", "test": "Tested"}
    for name in results.externals:
        images = results.images(name)
        for title, match in (
            (title, one) for title, one in results.study.external[name].classes.items() if one.theirs
        ):
            status = images.split[images.label.isin(match.theirs)]
            yield {
                "Set": name,
                "Class": title,
                "Its labels": ", ".join(match.theirs),
                "Our classes": ", ".join(match.ours),
                "Images": len(status),
                **{heading: int((status == reason).sum()) for reason, heading in reasons.items()},
            }


def efficiency(results: Results, spec: Output) -> Rows:
    for run in results.study.variants:
        summary, history = (
            read_json(results.folder.summary(results.study.folds(run)[0])),
            results.history(run)[0],
        )
        yield {
            "Model": results.variant_title(run),
            "Parameters": summary["parameters"],
            "Trained parameters": summary["trained_parameters"],
            "Training examples": summary["examples"],
            "Epochs run": len(history),
            "Epoch kept": int(history.epoch[history.kept].item()),
        }


def timings(results: Results, spec: Output) -> Rows:
    for variant in results.study.variants:
        runs = results.study.repeats(variant.model, variant.balancing)
        times = [read_json(results.folder.timings(run)) for one in runs for run in results.study.folds(one)]
        mean = {key: float(np.mean([one[key] for one in times])) for key in times[0]}
        summary = read_json(results.folder.summary(results.study.folds(variant)[0]))
        yield {
            "Model": results.variant_title(variant),
            "Training (s)": mean["training"],
            "Frozen trunk, once (s)": mean["frozen_trunk"] or None,
            "An image, in a batch of 4 (ms)": 1000 * mean["latency"],
            "Device": summary["device"],
            "Threads": results.study.threads,
            "Training precision": summary["precision"],
        }
