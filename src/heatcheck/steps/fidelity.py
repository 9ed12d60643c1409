"""Stop before training if preprocessing loses more than the study allows."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.files import read_csv, write_text


def run(*, ssim: Path, floor: float | None, passed: Path) -> None:
    means = read_csv(ssim).groupby("label").ssim.mean()
    if floor and (low := means[means < floor]).size:
        classes = ", ".join(f"{label} ({mean:.3f})" for label, mean in low.items())
        raise InputError(
            f"Mean SSIM after preprocessing is under the study's floor of {floor} for {classes}: "
            f"use a larger input, or lower ssim_floor. Each image's value is in {ssim.resolve()}"
        )
    write_text(passed, "")
