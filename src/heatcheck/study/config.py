"""`config.yaml`, and reading a study file at the scale that it chooses."""

from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from heatcheck.errors import InputError
from heatcheck.study.base import Name, Settings, read_yaml, unknown, validate
from heatcheck.study.study import Study

AS_WRITTEN = "full"


class Config(Settings):
    scale: Literal["demo", "cpu", "paper"] = "demo"
    studies: list[str] = []
    data: dict[Name, str] = {}
    out: str = "results"

    @field_validator("studies", "data", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, field: Any) -> Any:
        """A key with nothing after it is empty, and one study needs no brackets."""
        if value is None:
            return cls.model_fields[field.field_name].default
        return [value] if field.field_name == "studies" and isinstance(value, str) else value


def override(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Merge mappings at every depth. Lists are replaced whole, and null removes a key."""
    merged = dict(base)
    for key, value in changes.items():
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, dict) and isinstance(merged.get(key), dict):
            merged[key] = override(merged[key], value)
        else:
            merged[key] = value
    return merged


def read_study(path: Path) -> dict[str, Study]:
    """The study at each of its scales. A file without `scales` has the one scale `AS_WRITTEN`."""
    values = read_yaml(path)
    written = validate(Study, values, str(path))
    for scale in written.scales.keys() - {"demo", "cpu", "paper"}:
        raise InputError(f"{path}: scales: {unknown('scale', scale, ['demo', 'cpu', 'paper'])}")
    return {AS_WRITTEN: written} | {
        scale: validate(Study, override(values, changes) | {"scales": {}}, f"{path}: scales.{scale}")
        for scale, changes in written.scales.items()
    }
