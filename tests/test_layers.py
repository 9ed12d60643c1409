"""Imports run one way: a part of the package uses only those listed before it."""

import ast

from heatcheck.shipped import SHIPPED

ORDER = """
errors shipped libraries terminal parallel files fingerprint backend study folder data radiomics models pli
loading explainers stats metrics audit report plan steps intake explaining cli __init__
""".split()  # noqa: SIM905


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{one.name}" for one in node.names)
        elif isinstance(node, ast.Import):
            yield from (one.name for one in node.names)


def test_no_part_imports_a_later_one():
    package = SHIPPED / "src/heatcheck"
    rank = {
        path: ORDER.index(path.relative_to(package).parts[0].removesuffix(".py"))
        for path in package.rglob("*.py")
    }
    wrong = [
        (path.name, name)
        for path in rank
        for name in imported(path)
        if name.startswith("heatcheck.") and ORDER.index(name.split(".")[1]) > rank[path]
    ]
    assert len(rank) > 100
    assert wrong == []


def test_no_rule_or_step_names_a_paper():
    """So a further paper is one more study file. PLI and radiomics are also the names of methods."""
    files = [SHIPPED / "Snakefile", *SHIPPED.glob("workflow/rules/*"), *SHIPPED.glob("src/**/*.py")]
    papers = {path.stem for path in SHIPPED.glob("workflow/studies/*.yaml")} - {"pli", "radiomics"}
    assert len(papers) >= 3
    assert [(path.name, name) for path in files for name in papers if f'"{name}"' in path.read_text()] == []
