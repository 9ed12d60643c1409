"""Compare the chosen studies with a reference, and name each cell that moved."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.folder import Folder
from heatcheck.report.checking import recomputed, retrained, same_networks
from heatcheck.terminal import say


def run(*, claims: list[Path], reference: Path) -> None:
    if reference == Path.cwd():
        raise InputError(f"The reference {reference} is this run's own folder.")
    runs, moved = [path.parent for path in claims], []
    if missing := [str(one) for one in runs if not Folder(reference / one).settings.exists()]:
        raise InputError(
            f"{reference} has no finished run of {', '.join(missing)}. Name a results folder that has, "
            "with --reference or as 'reference' in config.yaml."
        )
    for one in runs:
        ours = f"this run ({'the same' if same_networks(one, reference / one) else 'other'} networks)"
        parts = {"stored results": recomputed(reference / one), ours: retrained(one, reference / one)}
        for title, comparisons in parts.items():
            compared, shifted, lines = zip(*comparisons, strict=True)
            moved += (here := [f"{one}, {title}: {line}" for some in lines for line in some])
            say(
                f"{one}, {title}: {sum(compared):,} cells compared, {sum(shifted):,} differ within their "
                f"tolerance, {len(here):,} moved"
            )
    if moved:
        raise InputError("\n  ".join([f"These differ from {reference}:", *moved]))
