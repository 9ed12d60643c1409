"""Running one step as a Snakemake job."""

import sys
import time
import traceback
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import validate_call

from heatcheck import libraries
from heatcheck.errors import InputError
from heatcheck.steps.locks import hold
from heatcheck.terminal import divert, say

# Jobs leave their errors here, so that the workflow can print them last, below Snakemake's own account.
ERRORS = Path(".snakemake/heatcheck-errors.txt")


def run_job(job: Any) -> None:
    """Call `run` of the step named like the rule, with the rule's named inputs, outputs and params.

    Those whose name starts with `watch` only trigger reruns. A step with `workers` gets the job's cores.
    """
    started = time.perf_counter()
    name = " ".join([job.rule, *(value for key, value in job.wildcards.items() if key != "scale")])
    hold(job.log[0], wait=True)  # a job may outlive a killed Snakemake, and still be writing
    divert(Path(job.log[0]), name)
    arguments = {**job.input, **job.output, **job.params}
    # The study's own thread count, where it has one: sums, and so results, must not follow --cores.
    libraries.prepare(arguments.get("threads", 1))
    arguments = {key: value for key, value in arguments.items() if not key.startswith("watch")}
    try:
        step = import_module(f"heatcheck.steps.{job.rule}").run
        if "workers" in signature(step).parameters:
            arguments["workers"] = job.threads
        validate_call(step)(**arguments)
    except Exception as error:
        traceback.print_exc()
        unforeseen = f"{type(error).__name__}: {error}\nThe traceback is in {Path(job.log[0]).resolve()}"
        with ERRORS.open("a", encoding="utf-8") as file:
            file.write(f"Error in {name}: {error if isinstance(error, InputError) else unforeseen}\n")
        sys.exit(1)
    say(f"done in {time.perf_counter() - started:.0f} s")
