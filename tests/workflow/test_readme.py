"""The README's examples, as they are printed. Its `make` commands are what CI itself and `test_demo` run."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heatcheck.data.phantom import chest
from heatcheck.shipped import SHIPPED

README = (SHIPPED / "README.md").read_text()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """What the examples assume: `scans/` and a stranger's `model.keras`."""
    root = tmp_path_factory.mktemp("readme")
    for index in range(42):
        (place := root / "scans" / ("Normal", "COVID", "Lung_Opacity")[index % 3]).mkdir(
            parents=True, exist_ok=True
        )
        Image.fromarray(np.uint8(255 * chest(place.name, size=64, seed=index).image)).save(
            place / f"{index}.png"
        )
    keras.utils.set_random_seed(0)
    stack = [keras.layers.Conv2D(4, 3, 2, activation="relu"), keras.layers.GlobalAveragePooling2D()]
    keras.Sequential([keras.Input((24, 24, 3)), *stack, keras.layers.Dense(3, "softmax")]).save(
        root / "model.keras"
    )
    return root


def run(start, folder, *more):
    """The README's one command that starts so."""
    (line,) = re.findall(rf"(?:^|`)(heatcheck {start}[^`\n]*)", README, re.MULTILINE)
    command = [Path(sys.executable).with_name("heatcheck"), *shlex.split(line, comments=True)[1:], *more]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-6000:]
    return done.stdout + done.stderr


def test_your_data(folder):
    run("new scans", folder)
    run("run study", folder)
    assert "On 42 test images" in (folder / "results/full/study/report.html").read_text()
    run("audit scans", folder)
    assert pd.read_csv(folder / "audit/findings.csv", index_col="check").value["exact_duplicates"] == 0


def test_your_model(folder):
    run("explain model", folder)
    assert {path.name: len(list(path.iterdir())) for path in folder.glob("heatmaps/maps/*")} == dict.fromkeys(
        ["gradcam", "occlusion", "lime"], 42
    )


def test_python(folder):
    (code,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    images = np.random.default_rng(0).random((2, 24, 24, 3), np.float32)
    exec(code, names := {"model": keras.saving.load_model(folder / "model.keras"), "images": images})
    assert names["maps"].shape == (2, 24, 24)
    assert list(names["scores"].dropna(axis=1)) == ["deletion", "insertion", "road"]


def test_a_paper_is_planned_without_its_data(folder):
    assert re.search(r"^train +12$", run("run signal_balanced", folder, "--", "--dry-run"), re.MULTILINE)


def test_links_between_the_pages_lead_somewhere():
    pages, broken = [SHIPPED / "README.md", *SHIPPED.glob("docs/**/*.md")], []
    for page in pages:
        for file, _, anchor in (
            link.partition("#") for link in re.findall(r"\]\(([^):]+)\)", page.read_text())
        ):
            target = page.parent / file if file else page
            titles = (
                re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
                if anchor and target.exists()
                else []
            )
            if not target.exists() or (
                anchor
                and anchor not in [re.sub(r"[^\w-]", "", one.lower().replace(" ", "-")) for one in titles]
            ):
                broken.append((page.name, file, anchor))
    assert len(pages) > 10
    assert broken == []
