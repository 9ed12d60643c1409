"""What the command is asked to do, checked as far as that is possible without the model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from heatcheck.errors import InputError
from heatcheck.study.methods import METHODS, check_method

OUTPUTS = ("maps", "overlays", "predictions.csv", "scores.csv", "ranking.csv", "tests.csv", "report.html")
LOG = "heatcheck-explain.log"


@dataclass(frozen=True)
class Request:
    """`options` go to each method that takes them; `preprocessing` holds the flags that were given."""

    model: Path
    images: list[Path]
    out: Path
    methods: list[str]
    options: dict[str, Any]
    preprocessing: dict[str, Any]
    labels: str | None
    classes: list[str] | None
    target: str | None
    activation: str | None
    baseline: str
    score_steps: int
    seed: int

    def __post_init__(self) -> None:
        for method in self.methods:
            check_method(method)
        for name in self.options:
            if not any(name in METHODS[method].accepted for method in self.methods):
                raise InputError(
                    f"--{name.replace('_', '-')} is not an option of {' or '.join(self.methods)}."
                )
        if self.baseline != "blur" and not 0 <= _number(self.baseline) <= 1:
            raise InputError(f"--baseline is 'blur', or from 0 (black) to 1 (white); got {self.baseline!r}.")
        # The log marks a folder as ours. Elsewhere, files of these names are the user's.
        if not (self.out / LOG).exists() and (
            taken := [name for name in OUTPUTS if (self.out / name).exists()]
        ):
            raise InputError(
                f"{self.out / taken[0]} exists and was not written by heatcheck: choose another --out."
            )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return float("nan")
