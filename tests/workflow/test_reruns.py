"""A small study of a user's own files: what its report shows, and what each change runs again."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from project import Project

from heatcheck.data.phantom import chest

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
    training: {{epochs: 5, patience: null}}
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
MODELLING = {"train", "predict", "explain", "blanking"} | REPORTING


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project, rows = Project(tmp_path_factory.mktemp("project"), STUDY), []
    (folder := project.root / "my images").mkdir()
    for index in range(60):
        drawn = chest(["Normal", "Lung_Opacity"][index % 2], size=48, seed=index)
        Image.fromarray((255 * drawn.image).astype(np.uint8)).save(folder / f"smith{index}.png")
        rows.append(
            {
                "image": f"smith{index}.png",
                "label": ["well", ILL][index % 2],
                "patient_id": f"MRN-{index // 2}",
            }
        )
    pd.DataFrame(rows[:41]).to_csv(folder / "manifest.csv", index=False)
    pd.DataFrame(rows[38:]).to_csv(folder / "other.csv", index=False)
    # Two GPUs that do not exist: TensorFlow falls back to the CPU.
    project.run(CUDA_VISIBLE_DEVICES="97,98", HEATCHECK_CACHE=str(project.root / "cache"))
    return project


def test_only_jobs_with_a_network_are_shown_a_gpu_and_only_one(project):
    shown = {
        log.name.split("-")[0]: re.search("GPUs shown to this job: (.*)", log.read_text())[1]
        for log in project.results.glob("logs/*-*.log")
    }
    assert {shown[rule] for rule in ("features", "train", "predict", "explain")} <= {"97", "98"}
    assert shown["preprocess"] == shown["audit"] == "none"


def test_the_report_has_pseudonyms_and_their_key_lies_apart(project):
    page = (project.results / "report.html").read_text()
    assert not re.search(f"smith\\d|MRN-|{project.root}", re.sub('"data:.*?"', "", page))
    key = pd.read_csv(project.results / "private/key-own.csv", index_col="pseudonym")
    image, patient = re.search(r"(own-I\d+), (own-P\d+)", page).groups()
    assert key.patient_pseudonym[image] == patient
    assert key.image[image] == pd.read_csv(project.results / "data/own/manifest.csv").image[int(image[5:])]


def test_overlap_with_the_external_set_is_removed(project):
    # Images 38 to 40 are in both tables, and 41 is of the same patient as 40.
    table = pd.read_csv(project.results / "tables/overlap.csv")
    assert table[["Copies", "Same patient", "Tested"]].sum().tolist() == [3, 1, 18]
    assert len(pd.read_csv(project.results / "runs/net-none-1/predictions-on-other.csv")) == 18


def test_labels_stay_text(project):
    page = (project.results / "report.html").read_text()
    assert "=ill &lt;script&gt;$x_1$" in page
    assert not re.search("<script>\\$|<b>data", page)
    assert f"'{ILL}" in (project.results / "tables/scores.csv").read_text()


def test_snakemakes_own_report_lists_the_tables_and_figures(project):
    project.run("--report", str(project.root / "jobs.zip"))
    names = {Path(name).name for name in zipfile.ZipFile(project.root / "jobs.zip").namelist()}
    assert {"scores.csv", "matrix.png", "report.html"} <= names
    assert not any(name.startswith("key") for name in names)


def test_a_second_run_does_nothing(project):
    assert "Nothing to be done" in project.run()


@pytest.mark.parametrize(
    ("name", "old", "new", "stale"),
    [
        ("study.yaml", "kind: confusion", "kind: roc", REPORTING - {"tables"}),
        ("study.yaml", "margin: 0.05", "margin: 0.06", REPORTING - {"figures"}),
        ("study.yaml", "steps: 3", "steps: 4", {"explain"} | REPORTING),
        ("study.yaml", "epochs: 5", "epochs: 6", MODELLING),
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


def test_without_images_the_report_has_none(project):
    with project.edited("study.yaml", "standard: false", "report: {images: false}"):
        project.run()
    page = (project.results / "report.html").read_text()
    drawn = {path.stem for path in project.results.glob("figures/*.png")}
    assert drawn == {"matrix", "heatmap_scores", "roc", "precision_recall", "reliability", "learning"}
    assert page.count("<img") == len(drawn)


def test_an_image_replaced_by_another_reruns_everything_that_saw_it(project):
    Image.fromarray(np.uint8(255 * chest("Normal", size=48, seed=99).image)).save(
        project.root / "my images/smith0.png"
    )
    assert project.stale() >= {"manifest", "preprocess", "features", "audit"} | MODELLING


def test_unreadable_images_are_listed_before_any_training(project):
    for name in ("smith3.png", "smith8.png"):
        (project.root / "my images" / name).write_text("damaged")
    printed = project.run(fails=True)
    assert re.search(r"2 of the files cannot be read:\n.*3.png.*\n.*8.png", printed)
    assert "train study" not in printed
