"""PLI's time beyond the forward pass, on VGG16: `python benchmarks/pli.py`. One thread, CPU time."""

import time
from collections.abc import Callable
from functools import partial

import keras
import numpy as np

from heatcheck import backend, explain, pli
from heatcheck.data.phantom import chest
from heatcheck.models import pretrained
from heatcheck.models.classifier import Classifier

IMAGES, ROUNDS = 8, 9


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def measure(size: int) -> None:
    trunk = pretrained.trunk("vgg16.tv_in1k", size)
    logits = keras.layers.Dense(2)(keras.layers.GlobalAveragePooling2D()(trunk.output))
    classifier, labels = Classifier(keras.Model(trunk.input, logits)), np.arange(IMAGES) % 2
    grey = [chest(("Normal", "COVID")[label], size=size, seed=i).image for i, label in enumerate(labels)]
    images = np.stack(grey)[..., None].repeat(3, axis=-1)
    rules = pli.fit(classifier, images, labels, images, labels)
    works = {
        "forward pass": partial(classifier.logits, images),
        "pli": partial(explain, classifier, images, "pli", rules=rules),
        "pli.decide": partial(pli.decide, classifier, rules, images),
        "gradcam": partial(explain, classifier, images, "gradcam"),
    }
    # The works take turns, so that a busy machine slows all alike. The first round compiles.
    times = np.array([[seconds(work) for work in works.values()] for _ in range(ROUNDS + 1)])[1:]
    for name, each, ratios in zip(works, times.T, (times / times[:, :1]).T, strict=True):
        low, middle, high = np.quantile(ratios, [0.25, 0.5, 0.75])
        print(
            f"{size} px  {name:13}{1000 * np.median(each) / IMAGES:7.1f} ms an image  "
            f"{middle:.3f} of the forward pass (quartiles {low:.3f} to {high:.3f})"
        )


if __name__ == "__main__":
    backend.configure(threads=1)
    for side in (128, 224):
        measure(side)
