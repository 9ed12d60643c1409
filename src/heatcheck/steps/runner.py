"""Running steps as Snakemake jobs.

Each job is a process of its own, forked from a server that has imported the steps once: importing Keras takes
longer than training a small network.
"""

import multiprocessing
import os
import resource
import sys
import time
import traceback
from collections.abc import Iterable
from importlib import import_module
from inspect import signature
from multiprocessing import connection, forkserver
from pathlib import Path
from typing import Any

from pydantic import validate_call

from heatcheck import libraries
from heatcheck.errors import InputError
from heatcheck.steps.locks import hold
from heatcheck.terminal import divert, errors_to, say

# Jobs leave their errors here, so that the workflow can print them last, below Snakemake's own account.
ERRORS = Path(".snakemake/heatcheck-errors.txt")
_IMPORTS = Path(".snakemake/heatcheck-imports.log")


def start_server(rules: Iterable[str]) -> None:
    """Import these rules' steps for all the jobs to come."""
    libraries.prepare(1)
    multiprocessing.set_forkserver_preload([__name__, *(f"heatcheck.steps.{rule}" for rule in sorted(rules))])
    with errors_to(_IMPORTS):
        forkserver.ensure_running()


def _run(rule: str, name: str, arguments: dict[str, Any], log: Path, cores: int, screen: Any) -> None:
    started = time.perf_counter()
    os.dup2(screen.fileno(), 2)
    hold(str(log), wait=True)  # a job may outlive a killed Snakemake, and still be writing
    divert(log, name)
    try:
        step = import_module(f"heatcheck.steps.{rule}").run
        validate_call(step)(
            **arguments | ({"workers": cores} if "workers" in signature(step).parameters else {})
        )
    except Exception as error:
        traceback.print_exc()
        unforeseen = f"{type(error).__name__}: {error}\nThe traceback is in {log.resolve()}"
        with ERRORS.open("a", encoding="utf-8") as file:
            file.write(f"Error in {name}: {error if isinstance(error, InputError) else unforeseen}\n")
        sys.exit(1)
    say(f"done in {time.perf_counter() - started:.0f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    print(f"Used {time.process_time():.1f} s of CPU and {peak:.2f} GB", flush=True)


def _plain(value: Any) -> Any:
    """Without Snakemake's own subclasses of str and list."""
    if isinstance(value, list):
        return [_plain(one) for one in value]
    return str(value) if isinstance(value, str) else value


def run_job(job: dict[str, Any]) -> None:
    """Call `run` of the step named like the rule, with the rule's named inputs, outputs and params.

    `job` is the `locals()` of a rule's `run` block. Names that start with `watch` only trigger reruns. A step
    with `workers` gets the job's cores.
    """
    name = " ".join([job["rule"], *(value for key, value in job["wildcards"].items() if key != "scale")])
    given = {**job["input"], **job["output"], **job["params"]}
    arguments = {key: _plain(value) for key, value in given.items() if not key.startswith("watch")}
    libraries.prepare(1)
    # A Connection is the standard way to hand a file descriptor, here the terminal, to a forked process.
    with connection.Connection(os.dup(2), readable=False) as screen:
        process = multiprocessing.get_context("forkserver").Process(
            target=_run, args=(job["rule"], name, arguments, Path(job["log"][0]), job["threads"], screen)
        )
        process.start()
    process.join()
    if process.exitcode:
        raise ChildProcessError(f"{name} ended with status {process.exitcode}; its log is {job['log'][0]}")
