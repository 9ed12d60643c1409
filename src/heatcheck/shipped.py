"""Where the Snakefile, its rules and the built-in studies are: in the wheel, or at a checkout's root."""

from pathlib import Path

_IN_WHEEL = Path(__file__).with_name("pipeline")
SHIPPED = _IN_WHEEL if _IN_WHEEL.exists() else Path(__file__).parents[2]
