"""The commands' arguments. Nothing slow is imported until they have been checked."""

from pathlib import Path
from typing import Annotated

import typer

from heatcheck.errors import InputError

Data = Annotated[Path, typer.Argument(help="A folder of classes, or a CSV, TSV or Excel table.", exists=True)]
Read = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KEY=VALUE",
        help="Answers a question about the data, such as finding=Effusion, uncertain=skip or "
        "columns.label=Grade. Repeat it.",
    ),
]


def new(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The study file to write.")] = Path("study.yaml"),
    external: Annotated[
        list[Path] | None, typer.Option(metavar="DATA", help="Another hospital's, to test on.", exists=True)
    ] = None,
    read: Read = None,
) -> None:
    """Look through your images, and write a study file for them."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"--out names a .yaml file; got {out}")
    if out.exists() or out.is_symlink():
        raise InputError(f"{out} exists and is left as it is: remove it, or name another file with --out")
    from heatcheck.intake.drafting import write_study
    from heatcheck.intake.survey import reading_of

    write_study(data, external or [], reading_of(read or []), out)


def audit(
    data: Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go.", file_okay=False)],
    read: Read = None,
    images: Annotated[bool, typer.Option(help="Whether the page shows any image.")] = True,
    names: Annotated[bool, typer.Option("--names", help="Show file names and patient ids.")] = False,
    seed: Annotated[int, typer.Option(help="For folds and permutations.", min=0, max=2**31)] = 0,
) -> None:
    """Look for leakage and shortcuts in your images. No model is needed."""
    from heatcheck.intake.auditing import write_audit
    from heatcheck.intake.survey import reading_of

    write_audit(data, reading_of(read or []), out, images=images, names=names, seed=seed)
