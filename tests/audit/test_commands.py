import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from scipy import ndimage
from typer.testing import CliRunner

from heatcheck.audit.dataset import audit
from heatcheck.audit.findings import load
from heatcheck.cli import app
from heatcheck.data.grouping import near_copies
from heatcheck.data.inspection import inspect
from heatcheck.data.listing import list_images
from heatcheck.data.phantom import chest
from heatcheck.data.splits import split
from heatcheck.errors import InputError
from heatcheck.files import write_csv
from heatcheck.report.evidence import evidence
from heatcheck.report.privacy import Privacy
from heatcheck.steps import audit as step
from heatcheck.study.base import read_yaml, validate
from heatcheck.study.study import Study

LABELS = {"Normal": "Normal", "COVID": "=<b>: #1"}


def heatcheck(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def save(pixels, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.rint(255 * pixels.clip(0, 1)).astype(np.uint8)).save(path)


def draw(root, marker):
    rows = []
    for index in range(100):
        drawn = chest(label := list(LABELS)[index % 2], size=64, seed=index, marker=marker)
        save(drawn.image, root / f"smith{index:03}.png")
        save(drawn.lung_mask, root / f"lung_masks/smith{index:03}.png")
        rows.append(
            {"image": f"smith{index:03}.png", "label": LABELS[label], "patient_id": f"MRN{index // 2}"}
        )
    pd.DataFrame(rows).to_csv(root / "labels.csv", index=False)
    return root


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    return draw(tmp_path_factory.mktemp("clean"), marker=False)


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    """Ten slices each of 40 patients, whose looks have nothing to do with their class."""
    root, rng = tmp_path_factory.mktemp("scans"), np.random.default_rng(0)
    patients, slices = (
        ndimage.gaussian_filter(rng.standard_normal((n, 32, 32)), (0, 1, 1)) for n in (40, 400)
    )
    for index in range(400):
        pixels = 0.5 + 0.4 * patients[index // 10] + 0.2 * slices[index]
        save(pixels, root / ("ill" if index < 140 else "normal") / f"{index}.png")
    return root


def findings(out):
    return pd.read_csv(out / "findings.csv", index_col="check")


def test_the_clean_phantom_raises_no_flag(clean, tmp_path):
    assert "raised no flag" in heatcheck("audit", clean, "--out", tmp_path, "--no-images", "--names")
    found = findings(tmp_path)
    assert list(found) == ["value", "low", "high", "flagged", "note"]
    assert found.value[["border", "outside_lung", "lung_shape", "thumbnail"]].notna().all()
    assert "<img" not in (tmp_path / "report.html").read_text()


def test_a_marker_copies_and_a_leaking_split_are_flagged_under_pseudonyms(tmp_path):
    data = draw(tmp_path / "data", marker=True)
    shutil.copy(data / "smith000.png", data / "smith100.png")
    Image.open(data / "smith002.png").transpose(0).crop((2, 3, 62, 64)).resize((99, 99)).save(
        data / "smith101.jpg"
    )
    rows = pd.read_csv(data / "labels.csv").assign(split=["train"] * 79 + ["test"] * 21)
    rows.loc[100], rows.loc[101] = (
        ["smith100.png", LABELS["COVID"], "", "train"],
        ["smith101.jpg", "Normal", "", "test"],
    )
    rows.assign(hospital=rows.label.map({"Normal": "north"})).to_csv(data / "labels.csv", index=False)
    before = sorted(data.rglob("*"))
    heatcheck("audit", data, "--out", out := tmp_path / "out")
    assert sorted(data.rglob("*")) == before

    key = pd.read_csv(out / "key.csv", index_col="pseudonym").image.str[-7:-4].astype(int)
    cases = pd.read_csv(out / "cases.csv").groupby("check").pseudonym.agg(lambda names: sorted(key[names]))
    assert cases.to_dict() == {
        "exact_duplicates": [0, 100],
        "conflicting_labels": [0, 100],
        "near_duplicates": [2, 101],
        "copies_across_split": [2, 101],
        "patients_across_split": [78, 79],
    }
    assert set(findings(out).query("flagged").index) == {*cases.index, "border", "outside_lung", "origin"}
    page = (out / "report.html").read_text()
    assert "mirrored and cropped" in page
    assert "=&lt;b&gt;" in page
    assert "<b>" not in page
    passed_on = page + (out / "findings.csv").read_text() + (out / "cases.csv").read_text()
    assert not any(secret in passed_on for secret in ("smith0", "MRN39", str(tmp_path)))


def test_burnt_in_text_is_withheld(clean):
    rows, thumbnails = inspect(list_images(clean).rows, 1)
    rows = rows.assign(id=rows.index, burnt_in=rows.label == "Normal")
    checks = evidence(audit(rows, thumbnails), Privacy(rows))["sections"]["Shortcuts"]
    shown = {
        (one["label"], bool(one["url"])) for check in checks for some in check["pictures"] for one in some
    }
    assert shown == {("Normal", False), (LABELS["COVID"], True)}


def test_slices_without_patient_ids_are_leakage_and_no_shortcut_until_the_study_blocks_them(scans, tmp_path):
    rows, thumbnails = inspect(list_images(scans).rows, 1, tmp_path / "small")
    assert [one.check for one in audit(rows, thumbnails) if one.flagged] == ["blocked_folds"]
    patient = rows.image.str.extract(r"(\d+)\.png")[0].astype(int) // 10
    paths = {name: tmp_path / name for name in ("manifest", "split", "findings")}
    write_csv(paths["manifest"], rows.reset_index(names="id"))
    write_csv(
        paths["split"], rows[["label"]].assign(id=rows.index, group=patient, split="test", fold=patient % 3)
    )
    np.savez(tmp_path / "copies.npz", **near_copies(rows, thumbnails)._asdict())
    step.run(**paths, thumbnails=tmp_path / "small", copies=tmp_path / "copies.npz", seed=0, workers=1)
    found = {one.check: one for one in load(paths["findings"])}
    assert not any(one.flagged for one in found.values())
    assert found["blocked_folds"].value > 0.3
    assert found["copies_across_split"].value == 0


def test_a_study_that_left_leaking_images_out_is_told_so_and_has_no_leak(clean):
    rows, thumbnails = inspect(list_images(clean).rows, 1)
    rows["split"] = ["train"] * 79 + ["test"] * 21
    groups = rows.index.to_numpy() // 2
    found = audit(
        rows, thumbnails, pd.DataFrame({"group": groups, "split": split(rows, groups, 0.2, 0.2, 0)})
    )
    assert {one.check: one.cases for one in found if one.flagged} == {"given_split": [[78]]}


def drafted(out, *arguments):
    printed = heatcheck("new", *arguments, "--out", out)
    return validate(Study, read_yaml(out), "study"), printed


def test_new_suits_the_study_to_the_data_and_overwrites_nothing(scans, clean, tmp_path):
    study, printed = drafted(tmp_path / "a.yaml", scans)
    assert (study.data["ours"].classes, study.data["ours"].block) == (["normal", "ill"], 10)
    assert study.models["resnet50"].balancing == ["oversample"]
    assert "400 images in 2 classes" in printed
    study, _ = drafted(tmp_path / "b.yaml", clean)
    assert (study.data["ours"].classes, study.data["ours"].block) == (list(LABELS.values()), None)
    assert study.models["resnet50"].balancing == ["none"]

    (tmp_path / "report.html").write_text("mine")
    with pytest.raises(InputError, match="left as it is"):
        heatcheck("new", clean, "--out", tmp_path / "a.yaml")
    with pytest.raises(InputError, match="not from an earlier audit"):
        heatcheck("audit", clean, "--out", tmp_path)


def test_a_second_hospital_is_external_and_pooled_only_when_asked(clean, tmp_path):
    rows = pd.read_csv(clean / "labels.csv").assign(site=["A"] * 70 + ["B"] * 30)
    rows.loc[100] = ["gone.png", "Normal", "", "A"]
    rows.to_csv(path := tmp_path / "sites.csv", index=False)
    study, printed = drafted(tmp_path / "a.yaml", path, "--read", f"images={clean}")
    assert "sites.csv, line 102" in printed
    assert {name: len(list_images(path, one.read).rows) for name, one in study.sets.items()} == {
        "ours": 70,
        "external1": 30,
    }
    rows.assign(site=rows.label).to_csv(path, index=False)
    with pytest.raises(InputError, match="To pool them"):
        drafted(tmp_path / "b.yaml", path, "--read", f"images={clean}")
    study, _ = drafted(
        tmp_path / "b.yaml", path, "--read", f"images={clean}", "--read", "origins=Normal,=<b>: #1"
    )
    assert len(list_images(path, study.data["ours"].read).rows) == 100
