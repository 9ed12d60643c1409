"""Rules as one more member of a .keras file."""

from pathlib import Path

from heatcheck.models.storage import copy_with, read_member
from heatcheck.pli.rules import Rules

_MEMBER = "heatcheck-pli.json"


def save(rules: Rules, source: str | Path, destination: str | Path) -> None:
    """Copy the .keras file `source` with `rules` in it, in place of any that it had."""
    copy_with(Path(source), Path(destination), _MEMBER, rules.to_json())


def read_rules(path: Path) -> Rules | None:
    text = read_member(path, _MEMBER)
    return None if text is None else Rules.from_json(text, f"{path}: PLI rules")
