"""Put an image set's files on disk: download a source, draw a phantom, or point at the user's copy."""

from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from heatcheck.data.phantom import DRAW
from heatcheck.data.sources import fetch
from heatcheck.files import whole, write_csv, write_json
from heatcheck.study.data import Phantom


def _draw(settings: Phantom, folder: Path) -> None:
    """Write the phantom as a user would keep it: PNG files and a manifest."""
    rows = []
    slices = [
        (label, image % settings.slices) for label, count in settings.counts.items() for image in range(count)
    ]
    for index, (label, place) in enumerate(slices):
        # A patient's slices show one anatomy, each a little further along.
        seed, look = settings.seed + index - place, settings.looks.get(label, label)
        drawn = DRAW[settings.kind](look, size=settings.size, seed=seed, marker=settings.marker)
        rows.append({"label": label} | ({"patient_id": f"p{seed}"} if settings.slices > 1 else {}))
        for column in ("image", "lung_mask", "lesion_mask"):
            if (pixels := np.roll(getattr(drawn, column), place * settings.size // 24, axis=1)).any():
                rows[-1][column] = name = f"{index:06}_{column}.png"
                Image.fromarray(np.rint(pixels * 255).astype(np.uint8)).save(folder / name, compress_level=1)
    write_csv(folder / "manifest.csv", pd.DataFrame(rows))


def run(*, source: str | None, path: str | None, phantom: Phantom | None, folder: Path) -> None:
    with whole(folder) as scratch:
        scratch.mkdir()
        checksum = None
        if phantom:
            _draw(phantom, scratch)
        elif source and not path:
            cached, checksum = fetch(source)
            path = str(cached)
        write_json(
            scratch / "source.json", {"source": source, "path": path or str(folder), "sha256": checksum}
        )
