"""CPU time of five texture matrices and their features, beside pyradiomics or pictologics.

python benchmarks/texture.py [pyradiomics|pictologics] [IMAGE ...]
"""

import argparse
import importlib
import logging
import os
import time
from collections.abc import Callable

os.environ |= dict.fromkeys(["NUMBA_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")

import numpy as np
from PIL import Image

from heatcheck.data.phantom import chest
from heatcheck.radiomics import features

SIZE, LEVELS, ROUNDS = 256, 256, 15
Call = Callable[[], object]


def pyradiomics(levels: np.ndarray) -> Call:
    """Only the 64 features, from images that are already in SimpleITK's form."""
    import SimpleITK as sitk

    volumes = [sitk.GetImageFromArray(array[None]) for array in (levels, np.ones_like(levels))]
    kinds = [
        getattr(importlib.import_module(f"radiomics.{family}"), f"Radiomics{family.upper()}")
        for family in ("glcm", "glrlm", "glszm", "gldm", "ngtdm")
    ]
    logging.disable(logging.WARNING)
    glcm = (
        "JointEnergy Contrast Correlation SumSquares Idm SumAverage ClusterTendency SumEntropy JointEntropy"
    )
    glcm += " DifferenceVariance DifferenceEntropy Imc1 Imc2"

    def call() -> None:
        for kind in kinds:
            peer = kind(*volumes, binWidth=1, force2D=True)
            for name in glcm.split() if kind is kinds[0] else ():
                peer.enableFeatureByName(name)
            peer.execute()

    return call


def pictologics(levels: np.ndarray) -> Call:
    """The same five families. It merges directions, and its features cannot be chosen one by one."""
    from pictologics.features.texture import calculate_all_texture_features

    volume, mask = levels[None].astype(float), np.ones((1, *levels.shape), np.uint8)
    families = ["glcm", "glrlm", "glszm", "ngldm", "ngtdm"]
    return lambda: calculate_all_texture_features(volume, mask, LEVELS, families=families)


PEERS = {"pyradiomics": pyradiomics, "pictologics": pictologics}


def milliseconds(call: Call) -> float:
    start = time.process_time()
    call()
    return 1000 * (time.process_time() - start)


def race(image: Image.Image, peer: str) -> np.ndarray:
    """Times (rounds, contenders). They take turns, so that a busy machine slows all alike."""
    levels = np.asarray(image.convert("L").resize((SIZE, SIZE)), np.int32) + 1
    calls = [PEERS[peer](levels), lambda: features(levels), lambda: features(levels, merge=True)]
    return np.array([[milliseconds(call) for call in calls] for _ in range(ROUNDS + 1)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peer", choices=PEERS, nargs="?", default="pyradiomics")
    parser.add_argument("images", nargs="*", help="8-bit images, resized to 256 px (default: a phantom)")
    arguments = parser.parse_args()
    phantom = Image.fromarray(np.uint8(255 * chest("COVID", size=SIZE, seed=0).image))
    times = np.array(
        [race(image, arguments.peer) for image in [*map(Image.open, arguments.images)] or [phantom]]
    )
    usual = np.median(times[:, 1:], axis=1).mean(axis=0)
    for name, each, first in zip(
        [arguments.peer, "heatcheck", "heatcheck, merged"], usual, times[0, 0], strict=True
    ):
        print(f"{name:18} {each:7.2f} ms {usual[0] / each:6.1f}x   first call {first:6.0f} ms")


if __name__ == "__main__":
    main()
