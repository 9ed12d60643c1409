"""Pass every image through a frozen trunk once, for all the epochs, strategies and seeds that follow."""

import time
from pathlib import Path

import keras
import numpy as np

from heatcheck import backend
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.store import Store
from heatcheck.files import whole
from heatcheck.models.architectures import build_trunk
from heatcheck.models.network import batches, network_of
from heatcheck.study.models import Network
from heatcheck.terminal import progress


def run(*, store: Path, network: Network, seed: int, threads: int, features: Path) -> None:
    backend.configure(threads=threads)
    keras.utils.set_random_seed(seed)
    trunk, images, preprocessing = build_trunk(network), Store(store), Preprocessing.of(network.input)
    started = time.perf_counter()
    # The explainers' network is the same function with less arithmetic. Its "logits" are the features.
    folded = network_of(trunk, trunk.input.shape[1:])
    parts = progress(list(batches(len(images), folded.batch_size(None))), "frozen trunk", unit="batch")
    values = np.concatenate([folded.logits(preprocessing.normalised(images[part])) for part in parts])
    with whole(features) as scratch:
        np.savez(scratch, values=values[:, -folded.units :], seconds=time.perf_counter() - started)
