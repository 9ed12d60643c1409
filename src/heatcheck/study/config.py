"""`config.yaml`, and reading a study file at the scale that it chooses."""

from pathlib import Path
from typing import Any, Literal

from pydantic import field_validator

from heatcheck.errors import InputError
from heatcheck.study.base import Name, Settings, override, read_yaml, unknown, validate
from heatcheck.study.study import Study

AS_WRITTEN = "full"


class Config(Settings):
    scale: Literal["demo", "cpu", "paper"] = "demo"
    studies: list[str] = []
    data: dict[Name, str] = {}
    out: str = "results"
    gpu: bool = True
    reference: str | None = None

    @field_validator("studies", "data", mode="before")
    @classmethod
    def _as_people_write_it(cls, value: Any, field: Any) -> Any:
        """A key with nothing after it is empty, and one study needs no brackets."""
        if value is None:
            return cls.model_fields[field.field_name].default
        return [value] if field.field_name == "studies" and isinstance(value, str) else value


def at_scale(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A study's values with a scale's changes. A data set that it removes takes its models with it."""
    removed = [name for name, data in (changes.get("data") or {}).items() if data is None]
    merged = override(values, changes)
    models = {
        name: one
        for name, one in merged.get("models", {}).items()
        if not (isinstance(one, dict) and one.get("data") in removed)
    }
    return merged | {"models": models, "scales": {}}


def read_study(path: Path) -> dict[str, Study]:
    """The study at each of its scales. A file without `scales` has the one scale `AS_WRITTEN`."""
    values = read_yaml(path)
    written = validate(Study, values, str(path))
    for scale in written.scales.keys() - {"demo", "cpu", "paper"}:
        raise InputError(f"{path}: scales: {unknown('scale', scale, ['demo', 'cpu', 'paper'])}")
    return {AS_WRITTEN: written} | {
        scale: validate(Study, at_scale(values, changes), f"{path}: scales.{scale}")
        for scale, changes in written.scales.items()
    }
