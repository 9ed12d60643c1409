"""The demo as a user runs it: plain Snakemake at the root."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import heatcheck
from heatcheck.plan import plan
from heatcheck.shipped import SHIPPED


def snakemake(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments], cwd=SHIPPED, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    snakemake("--cores", "2", "--config", f"out={out}", "scale=demo")
    return out / "demo/signal_balanced"


def test_gradcam_finds_the_lesions_clearly_better_than_every_control(demo):
    tests = pd.read_csv(demo / "tables/table3_tests.csv").query("Metric.str.contains('lesion')")
    assert list(tests["The map is"]) == ["better"] * 9
    hits = pd.read_csv(demo / "tables/table3_lesions.csv").groupby("Map")["Hit rate ↑"].mean()
    assert hits["Grad-CAM"] > 0.6 > 0.2 > hits.drop("Grad-CAM").max()


def test_every_table_and_figure_exists_and_says_it_is_synthetic(demo):
    study = plan({"scale": "demo"})[1]["signal_balanced"].study
    for name in study.tables:
        assert all(
            "Synthetic" in (demo / f"tables/{name}.{kind}").read_text() for kind in ("csv", "md", "tex")
        )
    assert {path.name for path in demo.glob("figures/[!.]*")} == {
        f"{name}.{kind}" for name in study.figures for kind in ("png", "pdf")
    }
    claims = pd.read_csv(demo / "claims.csv")
    assert (len(claims), set(claims.basis), set(claims.verdict)) == (
        len(study.claims),
        {"synthetic"},
        {"not testable"},
    )


def test_the_report_opens_with_the_claims_and_fetches_nothing(demo):
    page = (demo / "report.html").read_text()
    assert re.search("<h2.*?>(.*?)<", page)[1] == "Claims"
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', page))
    assert "signal_balanced/report.html" in (demo.parent / "index.html").read_text()


def test_table_4_is_what_a_saved_model_scores_on_the_image_files(demo):
    model = heatcheck.load(demo / "models/cnn-smote-1.keras")
    split = pd.read_csv(demo / "data/radiography/split.csv")
    test = pd.read_csv(demo / "data/radiography/manifest.csv")[split.split == "test"]
    images = np.stack([model.preprocessing(demo.parents[1] / path) for path in test.image])
    called = np.array(model.class_names)[model.probabilities(images).argmax(axis=1)]
    table = pd.read_csv(demo / "tables/table4_accuracy.csv", index_col="Balancing")
    assert table.loc["SMOTE", "Small CNN"] == pytest.approx(np.mean(called == test.label))
    assert table.loc["SMOTE", "Small CNN low"] > 0.6


def test_our_gradcam_agrees_with_tf_keras_vis(demo):
    assert pd.read_csv(demo / "tables/agreement.csv")["Mean correlation"].min() > 0.9


def test_paper_scale_builds_its_whole_graph(tmp_path):
    printed = snakemake("--dry-run", "--config", f"out={tmp_path}", "scale=paper")
    assert re.search(r"^train +36$", printed, re.MULTILINE)
