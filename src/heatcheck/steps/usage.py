"""The last line of a job's log, which says what it cost."""

import re
import resource
import sys
import time
from pathlib import Path


def so_far() -> str:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
    return f"Used {time.process_time():.1f} s of CPU and {peak:.2f} GB"


def of_job(log: Path) -> tuple[float, float]:
    """CPU seconds and peak gigabytes."""
    seconds, peak = re.findall(r"Used (\S+) s of CPU and (\S+) GB", log.read_text())[-1]
    return float(seconds), float(peak)
