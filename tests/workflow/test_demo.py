"""The demo as a user runs it: from the built wheel, in a folder of their own, and checked."""

import os
import re
import shutil
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn import metrics

import heatcheck
from heatcheck.plan import plan
from heatcheck.report.rebuilding import rebuild
from heatcheck.shipped import SHIPPED

STUDIES = sorted(path.stem for path in SHIPPED.glob("workflow/studies/*.yaml"))


def snakemake(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", *arguments], cwd=SHIPPED, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder with the wheel's files in `site`, and a function that runs its command there."""
    root = tmp_path_factory.mktemp("demo")
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index"]
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "wheel", *options, "--wheel-dir", root, SHIPPED], check=True)
    subprocess.run([*pip, "install", *options, "--target", root / "site", *root.glob("*.whl")], check=True)

    def run(*arguments):
        command, variables = root / "site/bin/heatcheck", os.environ | {"PYTHONPATH": str(root / "site")}
        done = subprocess.run([command, *arguments], cwd=root, env=variables, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-6000:]
        return done.stderr

    return root, run


@pytest.fixture(scope="module")
def demo(installed):
    root, run = installed
    assert str(root / "site/heatcheck/pipeline") in run("run", "--cores", "2")
    return root / "results/demo/signal_balanced"


def test_the_demo_gives_the_recorded_tables(installed, demo):
    printed = installed[1]("run", "--cores", "2", "--check")
    assert len(re.findall(r"[\d,]{5,} cells compared, .* 0 moved", printed)) == 2 * len(STUDIES)


def test_plain_snakemake_at_the_root_is_the_same_workflow(demo):
    assert "Nothing to be done" in snakemake("--cores", "2", "--config", f"out={demo.parents[1]}")


def test_gradcam_finds_the_lesions_clearly_better_than_every_control(demo):
    tests = pd.read_csv(demo / "tables/table3_tests.csv").query("Metric.str.contains('lesion')")
    assert list(tests["The map is"]) == ["better"] * 9
    hits = pd.read_csv(demo / "tables/table3_lesions.csv").groupby("Map")["Hit rate ↑"].mean()
    assert hits["Grad-CAM"] > 0.6 > 0.2 > hits.drop("Grad-CAM").max()


@pytest.mark.parametrize("chosen", STUDIES)
def test_every_table_and_figure_exists_and_says_it_is_synthetic(demo, chosen):
    demo, study = demo.parent / chosen, plan({"scale": "demo", "studies": [chosen]})[1][chosen].study
    for name in study.tables:
        assert all(
            "Synthetic" in (demo / f"tables/{name}.{kind}").read_text() for kind in ("csv", "md", "tex")
        )
    assert {path.name for path in demo.glob("figures/[!.]*")} >= {
        f"{name}.{kind}" for name in study.figures for kind in ("png", "pdf")
    }
    claims = pd.read_csv(demo / "claims.csv")
    assert (len(claims), set(claims.basis), set(claims.verdict)) == (
        len(study.claims),
        {"synthetic"},
        {"not testable"},
    )


@pytest.mark.parametrize("chosen", STUDIES)
def test_the_report_opens_with_the_claims_and_fetches_nothing(demo, chosen):
    page = (demo.parent / chosen / "report.html").read_text()
    assert "did not clearly beat chance" not in page
    assert re.search("<h2.*?>(.*?)<", page)[1] == "Claims"
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', page))
    assert f"{chosen}/report.html" in (demo.parent / "index.html").read_text()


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


def test_sensitivity_and_specificity_are_those_of_youdens_cut_on_validation(demo):
    rows = pd.read_csv(demo.parent / "radiomics/runs/covid_mlp-none-1/predictions.csv")
    rows = rows.assign(score=rows.iloc[:, -1] - rows.iloc[:, -2], positive=rows.label == "patch")
    known, test = (rows[rows.split == name] for name in ("validation", "test"))
    false, true, cuts = metrics.roc_curve(known.positive, known.score, drop_intermediate=False)
    best = np.flatnonzero(np.isclose(true - false, max(true - false)))[-1]
    row = pd.read_csv(demo.parent / "radiomics/tables/thresholds.csv").iloc[0]
    # The cut lies between two neighbouring validation scores.
    strict, lax = (
        metrics.recall_score(test.positive, test.score >= cut, average=None) for cut in cuts[best : best + 2]
    )
    assert strict[1] - 1e-6 <= row.Sensitivity <= lax[1] + 1e-6
    assert lax[0] - 1e-6 <= row.Specificity <= strict[0] + 1e-6


def test_the_unet_finds_the_phantoms_lungs_and_pli_its_lesions(demo):
    assert pd.read_csv(demo.parent / "lung_masking/tables/segmentation.csv").Dice[0] > 0.85
    tests = pd.read_csv(demo.parent / "pli/tables/table3_tests_ct.csv", index_col=["Map", "Against"])
    assert tests["The map is"]["PLI", "Control: centre"] == "better"


def test_the_clean_phantoms_raise_no_flag_for_a_shortcut(demo):
    findings = pd.concat(map(pd.read_csv, demo.parent.glob("*/audit/findings-*.csv")))
    probes = findings[findings.check.isin(["border", "outside_lung", "outside_lesion"])].dropna(
        subset="value"
    )
    assert len(probes) > 10
    assert not probes.flagged.any()


@pytest.mark.parametrize(
    ("chosen", "name"), [("pli", "figure13_sensitivity"), ("ovarian", "table3_outcomes")]
)
def test_a_table_is_rebuilt_from_stored_results_alone(demo, tmp_path, chosen, name):
    kept = shutil.ignore_patterns("cache", "models", "source", "tables", "figures", "*.npz")
    shutil.copytree(demo.parent / chosen, tmp_path / "demo" / chosen, ignore=kept)
    assert (
        rebuild(tmp_path, chosen, name, None).csv()
        == (demo.parent / chosen / f"tables/{name}.csv").read_text()
    )


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
@pytest.mark.parametrize("width", [360, 1280])
def test_the_gallery_works_in_a_browser(demo, width):
    scored = pd.read_csv(demo.parent / "lung_masking/runs/original-none-1-fold1/heatmaps-main.csv")
    labels = pd.read_csv(demo.parent / "lung_masking/data/pneumonia/manifest.csv").label
    classes = ["COVID-19", "Pneumonia-Viral", "Pneumonia-Bacterial", "Normal"]
    scored = scored.drop_duplicates("id").assign(truth=lambda rows: rows.id.map(labels).map(classes.index))
    with sync_playwright() as playwright:
        browser, complaints = playwright.chromium.launch(executable_path=shutil.which("chromium")), []
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True)
        page.on("console", complaints.append)
        page.on("pageerror", complaints.append)
        page.goto((demo.parent / "lung_masking/report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")

        gallery = page.locator(".maps").first
        gallery.get_by_label("Method").select_option(label="Occlusion")
        gallery.get_by_label("Opacity").fill("25")
        shown = gallery.locator(".heat:visible").evaluate_all(
            "all => all.map(one => [one.dataset.method, getComputedStyle(one).opacity])"
        )
        assert shown == [["occlusion", "0.25"]] * len(scored)
        assert gallery.locator(".outline:visible").count() == 0
        gallery.get_by_label("Masks").check()
        assert gallery.locator(".outline:visible").count() == len(scored)
        for choice, wanted in {"Errors": scored.truth != scored.target, "Normal": scored.truth == 3}.items():
            gallery.get_by_label("Show").select_option(label=choice)
            assert gallery.locator(".card:visible").count() == wanted.sum()
        assert complaints == []


def test_paper_scale_builds_its_whole_graph(tmp_path):
    printed = snakemake("--dry-run", "--config", f"out={tmp_path}", "scale=paper")
    networks = {name: len(one.study.networks) for name, one in plan({"scale": "paper"})[1].items()}
    # Cells or models, times seeds or folds. Radiomics has three seeds of each fold.
    assert (
        networks.items()
        >= {
            "signal_balanced": 12 * 3,
            "lung_masking": 2 * 10,
            "ovarian": 7 * 5,
            "radiomics": 7 * 3 * (1 + 1 + 5),
        }.items()
    )
    assert re.search(rf"^train +{sum(networks.values())}$", printed, re.MULTILINE)
