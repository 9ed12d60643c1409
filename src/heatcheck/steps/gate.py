"""What all training waits for: every file has opened, and preprocessing loses no more than allowed."""

from pathlib import Path

from heatcheck.errors import InputError
from heatcheck.files import read_csv, write_text


def run(*, ssim: list[Path], floors: list[float | None], passed: Path) -> None:
    for table, floor in zip(ssim, floors, strict=True):
        means = read_csv(table).groupby("label").ssim.mean()
        if floor and (low := means[means < floor]).size:
            classes = ", ".join(f"{label} ({mean:.3f})" for label, mean in low.items())
            raise InputError(
                f"Mean SSIM after preprocessing is under the study's floor of {floor} for {classes}: "
                f"use a larger input, or lower ssim_floor. Each image's value is in {table.resolve()}"
            )
    write_text(passed, "")
