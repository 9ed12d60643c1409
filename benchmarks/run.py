"""Run the benchmarks, each part in a process of its own: `python benchmarks/run.py [PART ...]`.

A part's own options are those of its file, such as `python benchmarks/explainers.py --help`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

PARTS = ("training", "interfaces", "growth", "explainers", "texture", "pli")

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default: all")
    parts = parser.parse_args().parts or PARTS
    if strange := set(parts) - set(PARTS):
        parser.error(f"unknown part {strange.pop()!r}")
    for part in parts:
        print(f"\n## {part}\n", flush=True)
        subprocess.run([sys.executable, Path(__file__).with_name(f"{part}.py")], check=True)
