import subprocess
import sys

MANY_AT_ONCE = """
import multiprocessing, os
from concurrent.futures import ThreadPoolExecutor
from heatcheck.steps.runner import run_forked

multiprocessing.set_forkserver_preload(["heatcheck.steps.runner"])
with ThreadPoolExecutor(16) as threads:
    print(*threads.map(lambda job: run_forked(os._exit, job % 3), range(600)))
"""


def test_jobs_that_start_and_end_together_each_report_their_own_status():
    done = subprocess.run([sys.executable, "-c", MANY_AT_ONCE], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["0", "1", "2"] * 200
