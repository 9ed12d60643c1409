"""Train a U-Net on a data set's lung masks."""

import shutil
from pathlib import Path

import keras
import numpy as np

from heatcheck import backend
from heatcheck.data.preprocessing import Preprocessing
from heatcheck.data.regions import region_mask
from heatcheck.errors import InputError
from heatcheck.files import read_csv, whole
from heatcheck.models.architectures import unet
from heatcheck.models.training import Examples, checkpoint_file, fit
from heatcheck.parallel import each
from heatcheck.study.models import Segmenter


def run(
    *,
    manifest: Path,
    split: Path,
    settings: Segmenter,
    seed: int,
    threads: int,
    checkpoints: Path,
    model: Path,
) -> None:
    backend.configure(threads=threads)
    rows, steps = (
        read_csv(manifest).assign(split=read_csv(split).split),
        Preprocessing(settings.size, settings.size, 1),
    )

    def examples(name: str) -> Examples:
        chosen = list(rows[(rows.split == name) & (rows.lung_mask != "")].itertuples())
        if not chosen:
            raise InputError(
                f"No {name} image of {settings.data} has a lung mask for the U-Net to learn from."
            )
        images = np.stack(
            list(each(lambda row: steps(row.image).astype(np.float16), chosen, threads, "reading"))
        )
        masks = np.stack([region_mask(row, "lung", steps) for row in chosen]).astype(np.uint8)
        return Examples(lambda batch, _: images[batch].astype(np.float32), masks)

    keras.utils.set_random_seed(seed)
    network = unet(settings.size, settings.filters)
    checkpoint = checkpoint_file(checkpoints, "segmenter", (settings, seed, threads), [manifest, split])
    fit(
        network,
        examples("train"),
        examples("validation"),
        settings.training,
        seed=seed,
        checkpoint=checkpoint,
    )
    with whole(model) as scratch:
        keras.Model(network.input, network.output, name="unet").save(scratch)
    shutil.rmtree(checkpoints, ignore_errors=True)
