"""Running steps as Snakemake jobs.

Each job is a process of its own, forked from a server that has imported the steps once: importing Keras takes
longer than training a small network.
"""

import multiprocessing
import os
import shutil
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from importlib import import_module
from inspect import signature
from multiprocessing import connection, forkserver
from pathlib import Path
from typing import Any

from pydantic import validate_call

from heatcheck import libraries
from heatcheck.errors import InputError
from heatcheck.steps import gpus, seals, usage
from heatcheck.steps.locks import hold
from heatcheck.terminal import divert, errors_to, say

# Jobs leave their errors here, so that the workflow can print them last, below Snakemake's own account.
ERRORS = Path(".snakemake/heatcheck-errors.txt")
_IMPORTS = Path(".snakemake/heatcheck-imports.log")
_local_gpus: list[str] = []
# Starting a process polls all others. An exit status can be read only once: a second thread would get 255.
_polling = threading.Lock()


@dataclass(frozen=True)
class _Job:
    """`gpus` are those to take one of. None hides all, and without any it uses what it is shown."""

    rule: str
    name: str
    arguments: dict[str, Any]
    inputs: list[str]
    outputs: list[str]
    log: Path
    cores: int
    gpus: list[str] | None


def start_server(rules: Iterable[str], shared_gpus: Sequence[str] = ()) -> None:
    """Import these rules' steps for all the jobs to come."""
    _local_gpus[:] = shared_gpus
    libraries.prepare(1)
    multiprocessing.set_forkserver_preload([__name__, *(f"heatcheck.steps.{rule}" for rule in sorted(rules))])
    with errors_to(_IMPORTS):
        forkserver.ensure_running()


def _call(job: _Job) -> None:
    if job.gpus is None:
        gpus.show_only("")
    seals.verify(job.inputs)
    seals.unseal(job.outputs)
    with gpus.claim(job.gpus) if job.gpus else nullcontext():
        print(
            f"GPUs shown to this job: {os.environ.get('CUDA_VISIBLE_DEVICES', 'any') or 'none'}", flush=True
        )
        step = import_module(f"heatcheck.steps.{job.rule}").run
        workers = {"workers": job.cores} if "workers" in signature(step).parameters else {}
        validate_call(step)(**job.arguments | workers)
    seals.seal(job.outputs)


def _run(job: _Job, screen: Any) -> None:
    started = time.perf_counter()
    os.dup2(screen.fileno(), 2)
    hold(str(job.log), wait=True)  # a job may outlive a killed Snakemake, and still be writing
    divert(job.log, job.name)
    try:
        _call(job)
    except Exception as error:
        # NumPy reports a full disk only as a short write.
        room = f" ({shutil.disk_usage('.').free // 10**6:,} MB of disk are free)" * isinstance(error, OSError)
        cause = f"{type(error).__name__}: {error}{room}\nThe traceback is in {job.log.resolve()}"
        message = f"Error in {job.name}: {error if isinstance(error, InputError) else cause}\n"
        try:
            traceback.print_exc()
            with ERRORS.open("a", encoding="utf-8") as file:
                file.write(message)
        except OSError:  # the disk is full
            os.write(screen.fileno(), message.encode())
        sys.exit(1)
    with suppress(OSError):
        say(f"done in {time.perf_counter() - started:.0f} s")
        print(usage.so_far(), flush=True)


def _plain(value: Any) -> Any:
    """Without Snakemake's own subclasses of str and list."""
    if isinstance(value, list):
        return [_plain(one) for one in value]
    return str(value) if isinstance(value, str) else value


def run_forked(target: Callable[..., None], *arguments: Any) -> int | None:
    """The exit status of a process that calls `target`. Several threads may call this at once."""
    process = multiprocessing.get_context("forkserver").Process(target=target, args=arguments)
    with _polling:
        process.start()
    connection.wait([process.sentinel])
    with _polling:
        process.join()
    return process.exitcode


def run_job(given: dict[str, Any]) -> None:
    """Call `run` of the step named like the rule, with the rule's named inputs, outputs and params.

    `given` is the `locals()` of a rule's `run` block. Names that start with `watch` only trigger reruns. A
    step with `workers` gets the job's cores.
    """
    named = {**given["input"], **given["output"], **given["params"]}
    job = _Job(
        given["rule"],
        " ".join([given["rule"], *(value for key, value in given["wildcards"].items() if key != "scale")]),
        {key: _plain(value) for key, value in named.items() if not key.startswith("watch")},
        _plain(given["input"]),
        _plain(given["output"]),
        Path(given["log"][0]),
        given["threads"],
        _local_gpus if given["resources"].get("gpu") else None,
    )
    libraries.prepare(1)
    # A Connection is the standard way to hand a file descriptor, here the terminal, to a forked process.
    with connection.Connection(os.dup(2), readable=False) as screen:
        status = run_forked(_run, job, screen)
    if status:
        raise ChildProcessError(f"{job.name} ended with status {status}; its log is {job.log}")
