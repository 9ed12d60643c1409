"""`snakemake check` on a small study, against a copy of its first run."""

import re
import shutil

import pytest
from project import Project

STUDY = """
title: Checked
resamples: 200
precision: float32
standard: false
data:
  own:
    classes: [benign, malignant]
    phantom: {kind: tumour, size: 32, slices: 3, counts: {benign: 30, malignant: 30}}
models:
  net:
    input: {size: 16, channels: 1}
    trunk: {architecture: cnn, filters: [4]}
    training: {epochs: 3}
heatmaps: {images: 4, steps: 3, reference_images: 0}
tables:
  images: {kind: dataset, caption: Images}
  scores: {kind: calibration, caption: Scores}
  maps: {kind: heatmaps, metrics: [deletion, seconds], caption: Maps}
  timings: {kind: timings, caption: Timings}
"""
SOURCE = "code/src/heatcheck"


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("check"), STUDY)
    project.refusal = project.run("check", fails=True)
    shutil.copytree(project.results, project.root / "code/results/reference/full/study")
    return project


def test_without_a_reference_the_check_says_how_to_name_one(project):
    assert re.search("has no finished run of full/study.*--reference", project.refusal)


def test_the_same_results_in_other_times_pass(project):
    for name in ("timings/net-none-1.json", "timings/net-none-1-main.csv"):
        path = project.results / name
        path.write_text(re.sub(r"\d+\.\d+(e-\d+)?", "77.5", path.read_text()))
    printed = project.run("check", "--forcerun", "tables")
    assert "77.5" in (project.results / "tables/timings.csv").read_text()
    assert re.search(r"\(the same networks\): \d{3} cells compared, 0 differ .*, 0 moved", printed)


def test_a_changed_statistic_and_a_changed_heatmap_metric_fail_it_by_name(project):
    with (
        project.edited(f"{SOURCE}/metrics/calibration.py", "(2 if classes == 2 else 1)", "2.01"),
        project.edited(f"{SOURCE}/metrics/faithfulness.py", "/ self.turn.size))", "/ self.turn.size)) / 1.1"),
    ):
        printed = project.run("check", fails=True)
    assert re.search(r"stored results: tables/scores.csv, row 1 \(net\), Brier score: 0.\d+, not 0.", printed)
    assert "networks): tables/maps.csv, row 1 (net, Grad-CAM), Deletion AUC" in printed
    assert "Calibration error" not in printed


def test_a_split_that_divides_patients_fails_it(project):
    with project.edited(f"{SOURCE}/steps/split.py", 'shares.unit == "group"', "False"):
        printed = project.run("check", fails=True)
    assert re.search(r"data/own/split.csv, split: differs for \d+ images", printed)
