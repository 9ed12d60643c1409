"""A small study of a user's own files, run by the command from a copy of the code that tests may edit."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from heatcheck.data.phantom import chest
from heatcheck.shipped import SHIPPED

ILL = "=ill <script>$x_1$"
STUDY = f"""
title: "Own <b>data</b>"
resamples: 200
precision: float32
standard: false
data:
  own: {{path: "my images", classes: [well, "{ILL}"], ssim_floor: 0.2}}
external:
  other:
    path: my images/other.csv
    models: [net]
    classes: {{negative: {{ours: [well], theirs: [well]}}, positive: {{ours: ["{ILL}"], theirs: ["{ILL}"]}}}}
models:
  net:
    input: {{size: 24, channels: 1}}
    trunk: {{architecture: cnn, filters: [4], tune: none}}
    training: {{epochs: 150, patience: null}}
heatmaps: {{images: 4, steps: 3, reference_images: 0}}
tables:
  scores: {{kind: per_class, caption: Scores}}
  overlap: {{kind: overlap, caption: Overlap}}
figures:
  matrix: {{kind: confusion, caption: Matrix}}
claims:
  - {{claim: Accuracy, of: {{model: net, metric: accuracy}}, paper: 0.9, margin: 0.05}}
"""
REPORTING = {"tables", "figures", "report", "index"}
MODELLING = {"train", "predict", "explain"} | REPORTING


class Project:
    def __init__(self, root):
        self.root, self.results = root, root / "out {x}/full/study"
        self.environment = os.environ | {"PYTHONPATH": str(root / "code/src")}
        for name in ("src", "workflow", "profiles", "envs"):
            shutil.copytree(SHIPPED / name, root / "code" / name)
        for name in ("Snakefile", "config.yaml"):
            shutil.copy(SHIPPED / name, root / "code")
        (root / "study.yaml").write_text(STUDY)
        (folder := root / "my images").mkdir()
        rows = []
        for index in range(60):
            drawn = chest(["Normal", "Lung_Opacity"][index % 2], size=48, seed=index)
            Image.fromarray((255 * drawn.image).astype(np.uint8)).save(folder / f"{index}.png")
            rows.append(
                {"image": f"{index}.png", "label": ["well", ILL][index % 2], "patient_id": f"p{index // 2}"}
            )
        pd.DataFrame(rows[:41]).to_csv(folder / "manifest.csv", index=False)
        pd.DataFrame(rows[38:]).to_csv(folder / "other.csv", index=False)

    def start(self, *arguments):
        command = [sys.executable, "-c", "from heatcheck.cli import main; main()", "run", "study.yaml"]
        return subprocess.Popen(
            [*command, "--out", "out {x}", "--cores", "2", "--", *arguments],
            cwd=self.root,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *arguments, fails=False):
        process = self.start(*arguments)
        printed = process.communicate()[0]
        assert bool(process.returncode) == fails, printed
        return printed

    def stale(self):
        """The rules that a run would start."""
        return set(re.findall(r"^(\w+) +\d+$", self.run("--dry-run"), re.MULTILINE)) - {"all", "total"}

    @contextmanager
    def edited(self, name, old, new):
        path = self.root / name
        text = path.read_text()
        assert old in text
        path.write_text(text.replace(old, new))
        yield
        path.write_text(text)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Killed in the middle of training, then run again to its end."""
    project = Project(tmp_path_factory.mktemp("project"))
    first = project.start()
    while not list(project.results.glob("cache/checkpoint-*/[!.]*.npz")):
        assert first.poll() is None, first.stdout.read()
        time.sleep(0.01)
    os.killpg(first.pid, signal.SIGSTOP)
    project.rival = project.run(fails=True)
    os.killpg(first.pid, signal.SIGKILL)
    first.communicate()
    project.left_by_kill = list(project.results.glob("models/*"))
    project.printed = project.run()
    return project


def test_a_killed_run_leaves_no_half_model_and_resumes(project):
    assert project.left_by_kill == []
    assert "resuming after epoch" in project.printed
    assert list(pd.read_csv(project.results / "runs/net-none-1/history.csv").epoch) == list(range(1, 151))


def test_a_second_run_in_the_same_folder_is_refused_while_the_first_lives(project):
    assert "another run is writing" in project.rival


def test_the_terminal_shows_progress_and_no_tensorflow(project):
    assert "steps (100%) done" in project.printed
    assert not re.search("tensorflow|oneDNN|cuda|absl", project.printed, re.IGNORECASE)


def test_overlap_with_the_external_set_is_removed(project):
    # Images 38 to 40 are in both tables, and 41 is of the same patient as 40.
    table = pd.read_csv(project.results / "tables/overlap.csv")
    assert table[["Copies", "Same patient", "Tested"]].sum().tolist() == [3, 1, 18]
    assert len(pd.read_csv(project.results / "runs/net-none-1/predictions-on-other.csv")) == 18


def test_labels_stay_text(project):
    page = (project.results / "report.html").read_text()
    assert "=ill &lt;script&gt;$x_1$" in page
    assert not re.search("<script|<b>data", page)
    assert f"'{ILL}" in (project.results / "tables/scores.csv").read_text()


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.run()


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("study.yaml", "kind: confusion", "kind: roc", REPORTING - {"tables"}),
        ("study.yaml", "margin: 0.05", "margin: 0.06", REPORTING - {"figures"}),
        ("study.yaml", "steps: 3", "steps: 4", {"explain"} | REPORTING),
        ("study.yaml", "epochs: 150", "epochs: 151", MODELLING),
        ("study.yaml", "ssim_floor: 0.2", "ssim_floor: 0.3", {"gate"} | REPORTING),
        ("code/src/heatcheck/report/style.py", '"font.size": 8', '"font.size": 9', REPORTING - {"tables"}),
        ("code/src/heatcheck/report/templates/base.html", "16px", "17px", {"report", "index"}),
        ("code/src/heatcheck/models/schedule.py", "np.inf", "1e30", MODELLING),
        ("code/src/heatcheck/models/training.py", "The training loop", "Our training loop", set()),
    ],
)
def test_a_change_reruns_its_step_and_what_follows(project, name, old, new, stale):
    with project.edited(name, old, new):
        assert project.stale() == stale


def test_a_mean_ssim_under_the_floor_stops_the_run_and_costs_no_model(project):
    model = project.results / "models/net-none-1.keras"
    saved = model.stat().st_mtime_ns
    with project.edited("study.yaml", "ssim_floor: 0.2", "ssim_floor: 0.999"):
        assert "under the study's floor of 0.999" in project.run(fails=True)
    assert project.stale() <= {"gate"} | REPORTING
    assert model.stat().st_mtime_ns == saved


def test_replaced_images_are_noticed_and_listed_before_any_training(project):
    for name in ("3.png", "8.png"):
        (project.root / "my images" / name).write_text("damaged")
    printed = project.run(fails=True)
    assert re.search(r"2 of the files cannot be read:\n.*3.png.*\n.*8.png", printed)
    assert "train study" not in printed
