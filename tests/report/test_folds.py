"""Cross-validated results, from stored predictions whose answers are known."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from heatcheck.files import write_csv
from heatcheck.folder import Folder
from heatcheck.report.results import Results
from heatcheck.stats.paired import corrected_t
from heatcheck.study.outputs import Quantity
from heatcheck.study.runs import Run
from heatcheck.study.study import Study

RIGHT = {"good": [90, 80, 96, 86], "fair": [70, 76, 72, 60]}  # of the 100 test images of each fold


@pytest.fixture
def results(tmp_path):
    data = {"d": {"path": "x", "classes": ["a", "b"], "split": {"folds": 4}}}
    study = Study(title="", data=data, models={name: {"trunk": {"architecture": "cnn"}} for name in RIGHT})
    ids, folder = np.arange(400), Folder(tmp_path)
    rows = pd.DataFrame({"id": ids, "label": np.array(["a", "b"])[ids % 2], "group": ids, "split": "test"})
    write_csv(folder.split("d"), rows)
    for run in study.networks:
        test = rows[ids // 100 == run.fold - 1]
        called = np.where(test.id % 100 < RIGHT[run.model][run.fold - 1], test.id % 2, 1 - test.id % 2)
        write_csv(folder.predictions(run), test.assign(logit_0=0.0, logit_1=2.0 * called - 1))
    return Results(study, tmp_path, {})


def test_scores_pool_the_test_folds(results):
    def measured(metric, **where):
        return results.measure(Quantity(model="good", metric=metric, **where)).value

    assert measured("accuracy") == pytest.approx(0.88)
    assert measured("false_positive_rate", label="b") == pytest.approx(0.12)
    assert measured("confidence") == pytest.approx(0.12 + 0.76 / (1 + np.exp(-1)))
    assert Run.named(str(fold := Run("a_fold1", "none", 2, 10))) == fold


def test_two_models_are_compared_by_the_corrected_resampled_t_test(results):
    differences = (np.array(RIGHT["good"]) - RIGHT["fair"]) / 100
    error = np.sqrt((1 / 4 + 100 / 300) * differences.var(ddof=1))  # Nadeau and Bengio 2003
    p = 2 * stats.t.sf(differences.mean() / error, 3)
    gain = results.difference(*(Quantity(model=name, metric="accuracy") for name in RIGHT))
    assert gain.interval == pytest.approx(stats.t.interval(0.95, 3, differences.mean(), error), abs=0.003)
    assert gain.p_value == pytest.approx(p, abs=0.002)
    assert corrected_t(differences, 4).p == pytest.approx(p)
