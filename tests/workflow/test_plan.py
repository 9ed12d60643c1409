"""Mistakes are refused by name before any job starts."""

import subprocess
import sys

import pytest

from heatcheck.errors import InputError
from heatcheck.fingerprint import modules_of
from heatcheck.plan import plan
from heatcheck.shipped import SHIPPED
from heatcheck.study import methods

STUDY = (SHIPPED / "workflow/studies/signal_balanced.yaml").read_text()


def planned(tmp_path, text, **config):
    (tmp_path / "mine.yaml").write_bytes(text.encode())
    return plan({"studies": [str(tmp_path / "mine.yaml")], **config})[1]["mine"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"sclae": "cpu"}, "unknown key 'sclae'; did you mean 'scale'"),
        ({"scale": "gpu"}, "scale: Input should be 'demo', 'cpu' or 'paper'"),
        ({"studies": "signal_balance"}, "did you mean 'signal_balanced'"),
        ({"data": {"radiograph": "."}}, "did you mean 'radiography'"),
        ({"scale": "cpu", "data": {"radiography": "nowhere"}}, "nowhere does not exist"),
    ],
)
def test_config_mistakes(config, message):
    with pytest.raises(InputError, match=message):
        plan(config)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("epochs: 50", "epohcs: 50", "models.cnn.training: unknown key 'epohcs'; did you mean 'epochs'"),
        ("{limit: 1800}", "{limt: 1800}", "scales.cpu: data.radiography: unknown key 'limt'"),
        ("seed: 42", "seed: 42\nseed: 43", "repeated key 'seed'"),
        ("{gradcam: {}}", "{grad_cam: {}}", "did you mean 'gradcam'"),
        ("{gradcam: {}}", "{gradcam: {layr: x}}", "did you mean 'layer'"),
        ("metric: mcc", "metric: mmc", "claims.11: unknown metric 'mmc'"),
        ("label: COVID}, paper: 0.87", "label: Flu}, paper: 0.87", "unknown class 'Flu'"),
        ("[ssim, iou, dice, insertion", "[ssim, iuo, dice, insertion", "unknown metric 'iuo'"),
        ("models: [resnet50]", "models: [resnet]", "did you mean 'resnet50'"),
        ("ours: [Normal]", "ours: [COVID]", "exactly once"),
        ("paper: 0.850, margin: 0.02", "paper: 0.850", "declare a 'margin'"),
    ],
)
def test_study_mistakes(tmp_path, right, wrong, message):
    with pytest.raises(InputError, match=message):
        planned(tmp_path, STUDY.replace(right, wrong, 1))


def test_a_study_saved_on_windows_with_exponents_reads_the_same(tmp_path):
    retyped = "\ufeff" + STUDY.replace("0.0001", "1e-4").replace("\n", "\r\n")
    assert planned(tmp_path, retyped).study == planned(tmp_path, STUDY).study


def test_a_study_without_scales_runs_as_written(tmp_path):
    mine = planned(tmp_path, STUDY.split("\nscales:")[0], scale="demo")
    assert (mine.scale, mine.study.models["cnn"].training.epochs) == ("full", 50)
    assert "--data chexpert=" in mine.unavailable["chexpert"]


def test_a_stand_in_replaces_a_private_set_and_says_so():
    ovarian = plan({"scale": "paper", "studies": ["ovarian"]})[1]["ovarian"]
    assert (ovarian.study.data["tumours"].source, ovarian.study.basis) == ("busi", "stand-in")
    assert "--data ovarian_ct=" in ovarian.study.deviations[0]
    # The second copy of the private set has no stand-in, so its model goes and the rest of the study stays.
    assert "leaky" not in ovarian.study.models
    assert "--data ovarian_ct=" in ovarian.unavailable["leaky"]


def test_a_sweep_trains_and_explains_equal_points_once():
    study = plan({"scale": "paper", "studies": ["pli"]})[1]["pli"].study
    points = [point for point in study.points if point.sweep == "training"]
    usual = {(point.setting, point.value) for point in points if point.model == "ct"}
    assert len(points) == 14
    assert usual == {
        ("training.learning_rate", 0.0001), ("training.batch_size", 64), ("training.epochs", 50),
        ("head.dropout", 0.3), ("training.optimizer", "adam"),
    }  # fmt: skip
    changed = study.trained[next(point.model for point in points if point.value == 128)]
    assert (changed.training.batch_size, changed.training.learning_rate) == (128, 0.0001)
    assert [name for name in study.batches if name.startswith("layer")] == ["layer__0"]


def test_table_4_has_eight_cells_and_twelve_at_paper_scale():
    cells = {
        scale: len(plan({"scale": scale})[1]["signal_balanced"].study.variants)
        for scale in ("demo", "cpu", "paper")
    }
    assert cells == {"demo": 8, "cpu": 8, "paper": 12}


def test_training_does_not_depend_on_code_that_only_reports():
    folders = {path.parent.name for step in ("train", "features", "preprocess") for path in modules_of(step)}
    assert "models" in folders
    assert not folders & {"report", "figures", "tables", "explainers", "metrics", "stats", "pli"}


def test_only_steps_that_run_a_network_import_keras():
    steps = [
        "download",
        "manifest",
        "split",
        "overlap",
        "preprocess",
        "gate",
        "tables",
        "figures",
        "report",
        "index",
        "search",
        "audit",
    ]
    modules = ["heatcheck", "heatcheck.cli", "heatcheck.plan", *(f"heatcheck.steps.{step}" for step in steps)]
    script = f"import sys, {', '.join(modules)}; print('keras' in sys.modules, 'tensorflow' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "False"]


def test_the_list_of_methods_matches_the_explainers():
    from heatcheck.explainers import METHODS, options_of

    listed = {name: method.accepted for name, method in methods.METHODS.items()}
    assert listed == {name: set(options_of(name)) - {"activation"} for name in METHODS}
