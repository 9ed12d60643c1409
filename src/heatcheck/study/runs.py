"""The name of one trained network."""

import re
from typing import NamedTuple

PATTERN = r"\w+-\w+-\d+(?:-fold\d+)?"


class Run(NamedTuple):
    """`repeat` counts the seeds from 1. In a cross-validated study, fold 0 stands for all folds together.

    `on` is empty for the network on its own images. Else it names another input, an external set, or a
    classifier that is built on the network, such as PLI's.
    """

    model: str
    balancing: str
    repeat: int = 1
    fold: int = 0
    on: str = ""

    def __str__(self) -> str:
        return f"{self.model}-{self.balancing}-{self.repeat}" + f"-fold{self.fold}" * bool(self.fold)

    @classmethod
    def named(cls, name: str) -> "Run":
        model, balancing, *numbers = re.split(r"-fold(?=\d+$)|-", name)
        return cls(model, balancing, *map(int, numbers))  # type: ignore[arg-type]
