"""What all settings share: no unknown keys, and errors that name the key."""

import difflib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError, model_validator

from heatcheck.errors import InputError

# Names become parts of file names, where "-" separates them.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9_]+$", max_length=60)]
Share = Annotated[float, Field(gt=0, lt=1)]


def unknown(kind: str, name: object, known: Any) -> str:
    """The sentence that refuses a mistyped name."""
    close = difflib.get_close_matches(str(name).lower(), list(known), n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"choose from: {', '.join(known) or 'nothing'}"
    return f"unknown {kind} {name!r}; {hint}"


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and (strange := [key for key in values if key not in cls.model_fields]):
            raise ValueError("; ".join(unknown("key", key, cls.model_fields) for key in strange))
        return values


S = TypeVar("S", bound=Settings)


def validate(kind: type[S], values: Any, origin: str) -> S:
    """Check `values`, reporting every problem with its place in `origin`."""
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        lines = [
            ": ".join(filter(None, [origin, ".".join(map(str, problem["loc"])), problem["msg"]]))
            for problem in error.errors()
        ]
        raise InputError("\n".join(lines).replace("Value error, ", "")) from None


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


def changed(settings: S, changes: dict[str, Any], origin: str) -> S:
    """`settings` with some of its values overridden."""
    return validate(type(settings), override(settings.model_dump(), changes), origin)


class _Loader(yaml.CSafeLoader):
    """Refuses a repeated key, of which plain YAML silently keeps the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                raise yaml.MarkedYAMLError(problem=f"repeated key {key.value!r}", problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            values = yaml.load(file, _Loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None
    if not isinstance(values, dict):
        raise InputError(f"{path}: expected lines of 'key: value'")
    return values
