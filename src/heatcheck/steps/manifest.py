"""List an image set's images and check that every file opens."""

import hashlib
from pathlib import Path

from heatcheck.data.inspection import inspect
from heatcheck.data.labels import respelt
from heatcheck.data.manifest import select
from heatcheck.data.sources import SOURCES, list_copy
from heatcheck.files import read_json, whole, write_csv, write_json
from heatcheck.study.reading import Reading
from heatcheck.terminal import say


def run(
    *,
    source: Path,
    reading: Reading | None = None,
    labels: list[str],
    limit: int | None,
    seed: int,
    workers: int,
    manifest: Path,
    thumbnails: Path,
    provenance: Path,
) -> None:
    origin = read_json(source / "source.json")
    listing = list_copy(Path(origin["path"]), origin["source"], reading)
    listed = listing.rows
    unmatched = {"rows without an image": len(listing.absent), "images without a row": len(listing.unlisted)}
    for note in [
        *listing.notes,
        *(f"leaving out {count} {what}" for what, count in unmatched.items() if count),
    ]:
        say(note)
    left_out = listed.label[respelt(listed.label, labels).isna()].value_counts().to_dict()
    for label, count in left_out.items():
        say(f"leaving out {count} labelled {label!r}, which the study does not list")
    with whole(thumbnails) as scratch:
        rows, _ = inspect(select(listed, labels, limit, seed), workers, scratch)
    write_csv(manifest, rows.reset_index(names="id"))
    facts = {
        "found": len(listed),
        "used": len(rows),
        "left_out": left_out,
        "unmatched": unmatched,
        "archive_sha256": origin["sha256"],
    }
    facts["pixels_sha256"] = hashlib.sha256("".join(rows.digest + rows.label).encode()).hexdigest()
    if named := SOURCES.get(origin["source"]):
        facts |= {"title": named.title, "credit": named.credit, "published": named.images}
    write_json(provenance, facts)
