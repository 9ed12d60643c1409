"""Fingerprints of what Snakemake cannot see change: a step's Python code, and files outside the results."""

import ast
import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parent
# These decide no result, or reach a step only through the values in its params.
_IGNORED = ("heatcheck.study", "heatcheck.terminal", "heatcheck.errors", "heatcheck.fingerprint")


def _file(module: str) -> Path | None:
    stem = _PACKAGE.joinpath(*module.split(".")[1:])
    return next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)


@cache
def _read(path: Path) -> tuple[str, frozenset[Path]]:
    """A module's code without comments, docstrings or layout, and the package's modules that it imports."""
    tree, names = ast.parse(path.read_bytes()), set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            names |= {str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    ours = [name for name in names if name.startswith("heatcheck.") and not name.startswith(_IGNORED)]
    return ast.dump(tree), frozenset(filter(None, map(_file, ours)))


def modules_of(step: str) -> set[Path]:
    """The step's module and everything of the package that it imports, at any depth."""
    found: set[Path] = set()
    waiting = {_PACKAGE / "steps" / f"{step}.py"}
    while waiting:
        found |= waiting
        waiting = {imported for path in waiting for imported in _read(path)[1]} - found
    return found


@cache
def code_fingerprint(step: str) -> str:
    modules = sorted(modules_of(step))
    text = [_read(path)[0] for path in modules]
    if _PACKAGE / "report" / "pages.py" in modules:
        text += [path.read_text(encoding="utf-8") for path in sorted(_PACKAGE.glob("report/templates/*"))]
    return hashlib.sha256("".join(text).encode()).hexdigest()[:16]


def files_fingerprint(paths: Iterable[str], listing: str) -> str:
    """Changes with `listing`, and when one of the files is replaced, touched or removed."""
    digest = hashlib.sha256(listing.encode())
    for path in filter(os.path.isfile, paths):
        status = Path(path).stat()
        digest.update(f"{path} {status.st_size} {status.st_mtime_ns}".encode())
    return digest.hexdigest()[:16]
