"""The audit's false alarms, the copies that it finds, and how its cost grows.

python benchmarks/audit.py shuffles DATA
python benchmarks/audit.py copies DATA
python benchmarks/audit.py growth DATA COUNT
"""

import io
import resource
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from heatcheck.audit.dataset import audit
from heatcheck.data.duplicates import components, find_copies
from heatcheck.data.grouping import group_images, near_copies
from heatcheck.data.images import read_image
from heatcheck.data.inspection import inspect
from heatcheck.data.listing import list_images
from heatcheck.data.thumbnails import Thumbnails, thumbnail

CHANGES = ("resized", "re-encoded", "mirrored", "cropped", "contrast", "all")


def changed(image: np.ndarray, change: str, rng: np.random.Generator) -> np.ndarray:
    if change in ("contrast", "all"):
        image = rng.uniform(0.7, 1) * image ** rng.uniform(0.7, 1.4)
    picture = Image.fromarray(np.rint(255 * image).astype(np.uint8))
    if change in ("cropped", "all"):
        cut = rng.uniform(0, 0.1, 4)
        picture = picture.crop(tuple(np.rint(np.r_[cut[:2], 1 - cut[2:]] * (picture.size * 2))))
    if change in ("mirrored", "all"):
        picture = picture.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    if change in ("resized", "all"):
        picture = picture.resize(tuple((rng.uniform(0.5, 1.5) * np.array(picture.size)).astype(int)))
    if change in ("re-encoded", "all"):
        picture.save(buffer := io.BytesIO(), "JPEG", quality=60)
        picture = Image.open(buffer)
    return np.asarray(picture, np.float32) / 255


def shuffles(rows: pd.DataFrame, thumbnails: Thumbnails) -> None:
    """Labels are shuffled among patients and copies, each of which takes one label."""
    known = near_copies(rows, thumbnails)
    groups, alarms = group_images(rows, known), []
    for seed in range(20):
        labels = np.random.default_rng(seed).permutation(rows.label.groupby(groups).first())[groups]
        found = audit(rows.assign(label=labels), thumbnails, copies=known, seed=seed)
        alarms.append([one.check for one in found if one.flagged and not one.cases])
    print(f"{sum(map(bool, alarms))} of 20 shuffles raised a flag: {[one for one in alarms if one]}")


def copies(rows: pd.DataFrame, thumbnails: Thumbnails) -> None:
    sizes = np.bincount(components(find_copies(thumbnails).pairs, len(thumbnails)))
    print(f"as it is: {np.sum(sizes > 1)} sets of copies, the largest of {sizes.max()}")
    rng = np.random.default_rng(1)
    for change in CHANGES:
        chosen = rng.choice(len(rows), 100, replace=False)
        planted = [thumbnail(changed(read_image(rows.image[one]), change, rng)) for one in chosen]
        families = components(find_copies(Thumbnails.of([*thumbnails, *planted])).pairs, len(rows) + 100)
        print(f"{change}: {np.sum(families[chosen] == families[len(rows) :])} of 100 found")


def growth(rows: pd.DataFrame, thumbnails: Thumbnails, count: str) -> None:
    """Once files are read: on blends of eight thumbnails each, with 200 copies planted among them."""
    rng, size = np.random.default_rng(0), int(count)
    parents = rng.integers(len(rows), size=(size, 8))

    def blend(one: int) -> np.ndarray:
        if one < size - 200:
            return thumbnails[parents[one]].mean(axis=0, dtype=np.float32)
        enlarged = Image.fromarray(blend(size - 1 - one)).resize((299, 299), Image.Resampling.LANCZOS)
        return thumbnail(changed(np.clip(enlarged, 0, 1), "all", rng))

    blends = Thumbnails.of(map(blend, range(size)))
    many = rows.iloc[parents[:, 0]].reset_index(drop=True)
    names = many.index.astype(str)
    started = time.process_time()
    found = audit(many.assign(image=names + ".png", digest=names, patient_id=""), blends)
    seconds, peak = time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    sets = next(one.cases for one in found if one.check == "near_duplicates")
    hits = sum(size - 1 - one in case for case in sets for one in case if one < 200)
    print(f"{size} images: {seconds:.1f} s of CPU, {peak:.2f} GB; {hits} of 200 copies in {len(sets)} sets")


if __name__ == "__main__":
    started = time.process_time()
    manifest, thumbnails = inspect(list_images(Path(sys.argv[2])).rows, 1)
    print(f"{len(manifest)} images read in {time.process_time() - started:.1f} s of CPU")
    {"shuffles": shuffles, "copies": copies, "growth": growth}[sys.argv[1]](
        manifest, thumbnails, *sys.argv[3:]
    )
