"""PLI beside Grad-CAM on validation images: `python benchmarks/pli_validation.py [RADIOGRAPHY_FOLDER]`.

Without a folder it uses the chest phantom. No test image is explained or scored.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
from keras import layers
from sklearn.metrics import brier_score_loss, roc_auc_score

from heatcheck import backend, explain, pli, score
from heatcheck.data import grouping, inspection, manifest, regions, sources, splits
from heatcheck.data.phantom import chest
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.models import pretrained
from heatcheck.models.classifier import Classifier

CLASSES = ("Normal", "COVID")


class Part(NamedTuple):
    images: np.ndarray
    labels: np.ndarray
    masks: np.ndarray


def trained(model: keras.Model, inputs: np.ndarray, labels: np.ndarray) -> keras.Model:
    model.compile(keras.optimizers.Adam(1e-3), "sparse_categorical_crossentropy")
    model.fit(inputs, labels, batch_size=16, epochs=30, verbose=0)
    return model


def phantom() -> tuple[keras.Model, Part, Part, str]:
    def part(seeds: range) -> Part:
        drawn = [chest(CLASSES[seed % 2], size=64, seed=seed) for seed in seeds]
        images, masks = np.stack([one.image for one in drawn]), np.stack([one.lesion_mask for one in drawn])
        return Part(images[..., None], np.array(seeds) % 2, masks)

    train, stack = part(range(300)), [keras.Input((64, 64, 1)), layers.Rescaling(2.0, -1.0)]
    for depth, width in enumerate((8, 16, 32, 32)):
        options = {"padding": "same", "activation": "relu", "kernel_initializer": "he_normal"}
        stack += [layers.Conv2D(width, 3, name=f"conv{depth}", **options), layers.MaxPooling2D()]
    model = keras.Sequential([*stack, layers.GlobalAveragePooling2D(), layers.Dense(2, "softmax")])
    return trained(model, train.images, train.labels), train, part(range(1000, 1100)), "conv3"


def radiographs(folder: Path) -> tuple[keras.Model, Part, Part, str]:
    listed = manifest.select(sources.read_copy(folder, None), ["COVID", "Normal"], None, 42)
    rows, thumbnails = inspection.inspect(listed, 1)
    names = splits.split(
        rows, grouping.group_images(rows, grouping.near_copies(rows, thumbnails)), 0.15, 0.15, 42
    )
    steps = Preprocessing(128, 128, 3)

    def part(name: str) -> Part:
        chosen = rows[names == name]
        masks = np.stack([regions.region_mask(row, "lesion", steps) for row in chosen.itertuples()])
        return Part(
            np.stack(list(map(steps, chosen.image))), chosen.label.map(CLASSES.index).to_numpy(), masks
        )

    scale = 1 / np.array(pretrained.DEVIATION)
    first = layers.Rescaling(scale.tolist(), (-scale * pretrained.MEAN).tolist())
    trunk, train = pretrained.trunk("vgg16.tv_in1k", 128, first=first), part("train")
    pooled = keras.Model(trunk.input, layers.GlobalAveragePooling2D()(trunk.output))
    head = keras.Sequential([layers.Dense(512, "relu"), layers.Dropout(0.5), layers.Dense(2, "softmax")])
    trained(head, pooled.predict(train.images, batch_size=8, verbose=0), train.labels)
    return keras.Model(trunk.input, head(pooled.output)), train, part("validation"), "block5_conv3"


def compare(model: keras.Model, train: Part, validation: Part, last_convolution: str) -> Classifier:
    rules = pli.fit(model, train.images, train.labels, validation.images, validation.labels)
    classifier = Classifier(model, rules=rules)
    print(repr(rules), *rules.sentences("COVID")[:3], sep="\n")
    decisions = pli.decide(model, rules, validation.images)
    decisions["network"] = classifier.probabilities(validation.images)[:, 1]
    for name, chance in decisions.items():
        truth = validation.labels
        print(
            f"{name:10} accuracy {np.mean((chance > 0.5) == truth):.3f}",
            f"AUC {roc_auc_score(truth, chance):.3f}",
            f"Brier {brier_score_loss(truth, chance):.3f}  ({len(truth)} images)",
            sep="  ",
        )
    marked = validation.masks.any(axis=(1, 2))
    images, masks = validation.images[marked], validation.masks[marked]
    finer = {"layer": last_convolution}
    methods = [("pli", {}), ("pli_gradcam", {}), ("gradcam", {}), ("gradcam", finer), ("center", {})]
    for method, options in [*methods, ("random", {})]:
        scores = score(
            model, images, explain(classifier, images, method, 1, **options), ["iou", "hit_rate"], masks
        )
        cells = [f"{name} {one.mean():.3f} ± {1.96 * one.sem():.3f}" for name, one in scores.items()]
        print(f"{method:12}{options.get('layer', ''):13}", *cells, f"({len(images)} images)", sep="  ")
    return classifier


if __name__ == "__main__":
    backend.configure(threads=1)
    keras.utils.set_random_seed(0)
    compare(*(radiographs(Path(sys.argv[1])) if sys.argv[1:] else phantom()))
