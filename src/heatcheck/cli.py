"""The `heatcheck` command. Each subcommand imports what it needs when it runs, so that --help is quick."""

import hashlib
import json
import os
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from heatcheck.errors import InputError
from heatcheck.explaining.command import explain
from heatcheck.intake.commands import audit, new
from heatcheck.shipped import SHIPPED

app = typer.Typer(
    no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("heatcheck"))
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", callback=_version, help="Print it and exit.")] = False,
) -> None:
    """Train medical image classifiers, explain them, and measure whether the result deserves belief."""


def _pairs(items: list[str] | None, option: str) -> dict[str, str]:
    for item in items or []:
        if not all(item.partition("=")):
            raise InputError(f"{option} takes NAME=VALUE; got {item!r}")
    return dict(item.split("=", 1) for item in items or [])


def _absolute(path: str) -> str:
    return str(Path(path).expanduser().resolve())


@app.command()
def run(
    context: typer.Context,
    studies: Annotated[
        list[str] | None, typer.Argument(help="Built-in names or .yaml files; default: all.")
    ] = None,
    scale: Annotated[str | None, typer.Option(help="demo (offline, the default), cpu or paper.")] = None,
    data: Annotated[
        list[str] | None, typer.Option(metavar="NAME=PATH", help="Your copy of a data set.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where results go.")] = Path("results"),
    cores: Annotated[int | None, typer.Option(min=1, help="Default: all.")] = None,
    gpu: Annotated[bool, typer.Option(help="Whether jobs use GPUs, where there are any.")] = True,
    slurm: Annotated[bool, typer.Option("--slurm", help="Submit the jobs to Slurm.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Then compare with the reference results.")] = False,
    reference: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Another run's results, for --check.")
    ] = None,
) -> None:
    """Run studies with Snakemake. Arguments after -- go to Snakemake, such as -- --dry-run."""
    config: dict[str, object] = {"out": _absolute(str(out)), "gpu": gpu}
    config["data"] = {name: _absolute(path) for name, path in _pairs(data, "--data").items()}
    if studies:
        config["studies"] = [_absolute(name) if Path(name).suffix else name for name in studies]
    if scale:
        config["scale"] = scale
    if reference:
        config["reference"] = _absolute(str(reference))
    # A file, since Snakemake's --config reads values as Python and YAML, which would mangle some paths.
    text = json.dumps(config)
    file = out / ".snakemake" / f"config-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    command = [sys.executable, "-m", "snakemake", "--snakefile", str(SHIPPED / "Snakefile")]
    command += [
        "--workflow-profile",
        str(SHIPPED / "profiles" / "default"),
        "--configfile",
        str(file.resolve()),
    ]
    command += ["--profile", str(SHIPPED / "profiles" / "slurm")] * slurm
    command += ["--cores", str(cores or "all")] * bool(cores or not slurm)
    command += ["--directory", str(out.resolve())]
    # A failed check must not cost the run its reports.
    command += ["--keep-going", "all", "check"] * (check or bool(reference)) + context.obj
    os.execv(sys.executable, command)


@app.command()
def table(
    study: Annotated[str, typer.Argument(help="The name of its folder in the results.")],
    name: Annotated[str, typer.Argument(help="The table, named like its file.")],
    scale: Annotated[str | None, typer.Option(help="Needed if the study has run at several.")] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The results folder.")] = Path("results"),
    form: Annotated[Literal["markdown", "csv", "latex"], typer.Option("--format")] = "markdown",
) -> None:
    """Print one table, rebuilt from stored per-image results."""
    from heatcheck.report.rebuilding import rebuild

    print(getattr(rebuild(out, study, name, scale), form)(), end="")


app.command()(new)
app.command()(audit)
app.command()(explain)


def main() -> None:
    arguments = sys.argv[1:]
    cut = arguments.index("--") if arguments[:1] == ["run"] and "--" in arguments else len(arguments)
    try:
        app(arguments[:cut], prog_name="heatcheck", obj=arguments[cut + 1 :])
    except (InputError, OSError) as error:
        from heatcheck.terminal import say

        say(f"Error: {error}")
        sys.exit(1)
