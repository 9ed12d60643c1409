"""`python tests/same_tables.py A B`: whether two results folders have the same tables, timings apart."""

import sys
from pathlib import Path

from heatcheck.report.tolerances import cells, untimed


def tables(folder):
    return {path.relative_to(folder): cells(path).where(untimed) for path in folder.glob("*/*/tables/*.csv")}


if __name__ == "__main__":
    first, second = (tables(Path(name)) for name in sys.argv[1:])
    moved = [
        name for name in first | second if name not in second or not second[name].equals(first.get(name))
    ]
    print(f"{len(first)} tables; these differ: {', '.join(map(str, moved)) or 'none'}")
    sys.exit(bool(moved) or not first)
