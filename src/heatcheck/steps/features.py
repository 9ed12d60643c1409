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
from heatcheck.models.inference import predict
from heatcheck.study.models import Network


def run(*, store: Path, network: Network, seed: int, threads: int, features: Path) -> None:
    backend.configure(threads=threads)
    keras.utils.set_random_seed(seed)
    trunk, images, preprocessing = build_trunk(network), Store(store), Preprocessing.of(network.input)
    started = time.perf_counter()
    values = predict(trunk, lambda rows: preprocessing.normalised(images[rows]), len(images), "frozen trunk")
    with whole(features) as scratch:
        np.savez(scratch, values=values, seconds=time.perf_counter() - started)
