"""Verdicts and external results, from stored predictions whose answers are known."""

import numpy as np
import pandas as pd
import pytest

from heatcheck.files import write_csv, write_json
from heatcheck.folder import Folder
from heatcheck.report.claims import judge, judge_non_inferiority, judge_value
from heatcheck.report.results import Results
from heatcheck.study.runs import Run
from heatcheck.study.study import Study

COUNT = 2000
ACCURACY = {"good": 0.9, "fair": 0.7, "once": 0.8, "coin": 0.5}
EXTERNAL = {
    "path": "x",
    "models": ["good"],
    "classes": {c: {"ours": [c], "theirs": [c.upper()]} for c in "ab"},
}


def rows(split, accuracy, labels="ab"):
    truth = np.arange(COUNT) % 2
    called = np.where(np.arange(COUNT) < accuracy * COUNT, truth, 1 - truth)
    ids = np.arange(COUNT) + COUNT * (split == "test")
    columns = {"id": ids, "label": np.array(list(labels))[truth], "group": ids, "split": split}
    return pd.DataFrame(columns | {"logit_0": 0.0, "logit_1": 4.0 * called - 2})


def results(root, claims=(), data=None, published=2 * COUNT, outside=0.6):
    models = {
        name: {"trunk": {"architecture": "cnn"}, "seeds": 1 if name == "once" else 3} for name in ACCURACY
    }
    sets = {
        "data": {"d": {"classes": ["a", "b"], **(data or {"path": "x"})}},
        "external": {"e": EXTERNAL, "far": EXTERNAL},
    }
    study = Study(
        title="", models=models, resamples=400, claims=[{"claim": "", **one} for one in claims], **sets
    )
    folder = Folder(root)
    write_json(folder.provenance("d"), {"found": 2 * COUNT, "published": published})
    for run in study.networks:
        both = pd.concat([rows(split, ACCURACY[run.model]) for split in ("validation", "test")])
        write_csv(folder.predictions(run), both)
        write_csv(folder.predictions(run, "e"), rows("test", outside, "AB"))
    write_csv(folder.split("d"), both)
    write_csv(folder.overlap("e"), rows("test", outside, "AB"))
    return Results(study, root, {"far": "It needs a login."})


def of(model, **more):
    return {"model": model, "metric": "accuracy", **more}


CASES = [
    ({"of": of("good"), "paper": 0.905, "margin": 0.025}, "agrees", "Margin 0.025"),
    ({"of": of("good"), "paper": 0.95, "margin": 0.02}, "differs", ""),
    ({"of": of("once"), "paper": 0.82, "margin": 0.02}, "inconclusive", "omits training variance"),
    ({"of": of("good"), "minus": of("fair"), "paper": 0.2, "margin": 0.03}, "agrees", ""),
    ({"of": of("good"), "exceeds": of("fair")}, "agrees", "Holm"),
    ({"of": of("fair"), "exceeds": of("good")}, "differs", "Holm"),
    ({"of": of("good"), "exceeds": of("good")}, "inconclusive", ""),
    ({"of": of("good"), "matches": of("fair"), "margin": 0.02}, "agrees", "Non-inferiority"),
    ({"of": of("good"), "exceeds": of("once")}, "not testable", "3 seeds or folds"),
    ({"of": of("coin"), "paper": 0.5, "margin": 0.1}, "not testable", "did not beat chance"),
    ({"of": of("good", balancing="smote"), "paper": 0.9, "margin": 0.1}, "not testable", "not trained"),
    ({"of": of("good", external="e"), "paper": 0.6, "margin": 0.03}, "agrees", ""),
    ({"of": of("good", external="far"), "paper": 0.6, "margin": 0.03}, "not testable", "needs a login"),
    ({"untestable": "No readers."}, "not testable", "No readers."),
]


def test_each_kind_of_claim_gets_its_verdict(tmp_path):
    judged = judge(results(tmp_path, [claim for claim, _, _ in CASES]))
    assert list(judged.columns) == [
        "claim",
        "paper_value",
        "value",
        "low",
        "high",
        "basis",
        "verdict",
        "note",
    ]
    assert list(judged.verdict) == [verdict for _, verdict, _ in CASES]
    assert all(words in note for (_, _, words), note in zip(CASES, judged.note, strict=True))
    assert list(judged.value[:4]) == pytest.approx([0.9, 0.9, 0.8, 0.2])
    assert set(judged.basis) == {"paper"}


def test_the_images_decide_the_basis(tmp_path):
    claims = [claim for claim, _, _ in CASES[:2]]
    synthetic = judge(results(tmp_path, claims, data={"phantom": {"counts": {}}}))
    assert (set(synthetic.basis), set(synthetic.verdict)) == ({"synthetic"}, {"not testable"})
    assert set(judge(results(tmp_path, claims, published=21_165)).basis) == {"stand-in"}


def test_external_images_have_no_say_in_threshold_or_temperature(tmp_path):
    first, second = (
        results(tmp_path / str(one), outside=one).decision(Run("good", "none", on="e")) for one in (0.2, 1)
    )
    assert (first.temperature, first.threshold) == (second.temperature, second.threshold)
    assert first.temperature == pytest.approx(2 / np.log(9), rel=1e-3)  # turns a logit of 2 into 90%


@pytest.mark.parametrize(
    ("low", "high", "value", "non_inferior"),
    [
        (-1, 1, "agrees", "agrees"),
        (1, 3, "inconclusive", "agrees"),
        (3, 4, "differs", "agrees"),
        (-3, 0, "inconclusive", "inconclusive"),
        (-4, -3, "differs", "differs"),
    ],
)
def test_verdict_rules(low, high, value, non_inferior):
    assert (judge_value(low, high, 0, 2), judge_non_inferiority(low, high, 2)) == (value, non_inferior)
