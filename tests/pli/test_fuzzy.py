"""The fuzzy system, its learning and its rules, without a network."""

import json
import subprocess
import sys

import numpy as np
import pytest
import skfuzzy
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import expit

from heatcheck.errors import InputError
from heatcheck.fingerprint import modules_of
from heatcheck.pli import fuzzy, learning
from heatcheck.pli.rules import Linear, Rule, Rules, intensity, log_odds
from heatcheck.study.base import validate
from heatcheck.study.pli import Pli

RULES = Rules(
    normalisation="unit",
    evidence_sets=(0, 10),
    intensity_sets=(0, 0.5, 1),
    rules=(Rule(1, 2, 18, 0.7), Rule(0, 1, 0, 0.2)),
    positive=1,
    kernel_weights=3,
    layers={"conv": 1},
    channel_weights=(0.1,),
    thresholds=(0.6, 0.8),
    calibration=Linear(weights=(1,), bias=0),
    logistic=Linear(weights=(2,), bias=0),
)


def plain_scikit_fuzzy(conclusions, point, centres):
    """Every rule fires, scales its conclusion and is added; scikit-fuzzy finds the centroid of the sum."""
    universe = np.linspace(0, 1.1, 221)  # It holds every corner, so the centroid is exact.
    outputs = [skfuzzy.trapmf(universe, c + np.array([-0.045, -0.005, 0.005, 0.045])) for c in fuzzy.LEVELS]
    grades = []
    for value, sets in zip(point, centres, strict=True):
        corners = fuzzy.trapezoids(sets)
        corners[0, :2], corners[-1, 2:] = -1e9, 1e9
        grades.append([skfuzzy.trapmf(np.array([value]), four)[0] for four in corners])
    total = sum(grades[0][i] * grades[1][j] * outputs[level] for (i, j), level in np.ndenumerate(conclusions))
    return skfuzzy.defuzz(universe, total, "centroid")


@given(st.integers(0, 10**6), st.integers(2, 19), st.integers(2, 19))
def test_inference_equals_plain_scikit_fuzzy_to_a_millionth(seed, rows, columns):
    rng = np.random.default_rng(seed)
    centres = [np.sort(rng.normal(size=count)) for count in (rows, columns)]
    conclusions, points = rng.integers(19, size=(rows, columns)), rng.normal(0, 1.5, (2, 4))
    expected = [plain_scikit_fuzzy(conclusions, point, centres) for point in points.T]
    np.testing.assert_allclose(fuzzy.infer(conclusions, points, centres), expected, rtol=0, atol=1e-6)


@given(arrays(np.float32, st.integers(1, 60), elements=st.floats(-1e6, 1e6, width=32)), st.integers(2, 30))
def test_memberships_sum_to_one_even_where_quantiles_tie(values, sets):
    centres = fuzzy.centres_at(values, np.linspace(0.01, 0.99, sets))
    assert (np.diff(centres) > 0).all()
    np.testing.assert_allclose(fuzzy.memberships(values, centres).sum(axis=0), 1, atol=1e-6)


def test_a_map_worked_out_on_paper():
    evidence, grey = np.array([[[99, -5, 0, 5, 9.5]]]), np.array([1, 0.5, 0, 1, 0.75]).reshape(1, 1, 5, 1)
    infection = RULES.infer(evidence, grey)
    np.testing.assert_allclose(infection[0, 0], [1, 0.1, 0.55, 0.775, 0.775], atol=1e-6)
    assert RULES.pixel_labels(infection).tolist() == [[[2, 0, 0, 1, 1]]]
    np.testing.assert_allclose(log_odds(infection)[0, 0, :2], [np.log(37), -np.log(37)], rtol=1e-5)
    assert log_odds(infection)[0, 0, 2] == 0
    np.testing.assert_allclose(RULES.probability(infection), expit(0.4 * np.log(0.7 / 0.25)), rtol=1e-5)


def test_a_rule_concludes_its_share_of_positive_pixels_whatever_the_class_sizes():
    ill, well = [1, 1, 1, 1, 1, 0], [1, 0, 0, 0, 0, 0]
    evidence, positive = np.array([ill, well, well, well], float), np.arange(4) == 0
    base = learning.learn_rules(evidence, np.zeros((4, 6)), positive, Pli(sets=2, range=(0, 1)))
    assert base.conclusions().tolist() == [[3, 9], [15, 9]]  # 1/6 and 5/6 of 18; no pixel is bright.
    assert [rule.intensity for rule in base.rules] == [0, 0, 1, 1]


def test_thresholds_are_quantiles_of_the_negative_pixels():
    pixels = np.random.default_rng(0).uniform(0.1, 1, 10**5)
    found = learning.thresholds(learning.histogram(pixels))
    np.testing.assert_allclose(found, np.quantile(pixels, [0.8, 0.95]), atol=1e-3)
    assert learning.histogram(np.float32([0.1, 1])).sum() == 2


def test_calibration_recovers_a_known_curve_and_stays_finite_on_separate_classes():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(20000, 1))
    fitted = learning.calibrate(scores, rng.random(20000) < expit(2 * scores[:, 0] - 1))
    np.testing.assert_allclose([*fitted.weights, fitted.bias], [2, -1], atol=0.07)
    apart = np.repeat([[0.0], [1.0]], 8, axis=0)
    np.testing.assert_allclose(
        expit(learning.calibrate(apart, apart[:, 0] > 0)(apart[7:9])), [0.1, 0.9], 1e-2
    )


@pytest.mark.parametrize("normalisation", ["minmax", "image"])
def test_normalised_intensity_ignores_exposure(normalisation):
    images = np.random.default_rng(0).random((2, 5, 6, 3))
    exposed = images * np.reshape([3, 0.5], (2, 1, 1, 1)) + 1
    np.testing.assert_allclose(intensity(exposed, normalisation), intensity(images, normalisation), atol=1e-4)
    assert not intensity(0 * images + 0.3, normalisation).any()


def test_sentences():
    assert RULES.sentences("COVID") == [
        "If a pixel's evidence is very high (set 2 of 2) and its intensity is very high (set 3 of 3), "
        "then its indication of COVID is very high (1.00).",
        "If a pixel's evidence is very low (set 1 of 2) and its intensity is medium (set 2 of 3), "
        "then its indication of COVID is very low (0.10).",
    ]


@pytest.mark.parametrize(
    "saved", [str, str.encode, "\ufeff{}\r\n".format, lambda text: text.encode("utf-16")]
)
def test_json_gives_back_the_same_rules(saved):
    assert Rules.from_json(saved(RULES.to_json())) == RULES


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "later heatcheck"),
        ({"format": None}, "no format number"),
        ({"rules": [[2, 0, 0, 1]]}, "set that does not exist"),
        ({"rules": [[0, 0, 19, 1]]}, "less than 19"),
        ({"evidence_sets": [1, 1]}, "must rise"),
        ({"channel_weights": [1, 2]}, "one weight for each channel"),
        ({"channel_weights": [np.nan]}, "finite"),
        ({"thresholds": [0.9, 0.2]}, "lower threshold first"),
    ],
)
def test_damaged_rules_are_refused(change, message):
    with pytest.raises(InputError, match=message):
        Rules.from_json(json.dumps(json.loads(RULES.to_json()) | change))


def test_cut_json_and_a_reversed_range_are_refused():
    with pytest.raises(InputError, match="not JSON"):
        Rules.from_json(RULES.to_json()[:50])
    with pytest.raises(InputError, match="range: give the lower quantile first"):
        validate(Pli, {"range": [0.9, 0.1]}, "study")


def test_rules_need_no_keras_and_training_needs_no_pli():
    script = "import sys; from heatcheck.pli import Rules; print('keras' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"
    assert not [path for path in modules_of("train") if "pli" in (path.parent.name, path.stem)]


def test_a_channel_that_varies_within_negative_images_loses_weight():
    rng, positive = np.random.default_rng(0), np.arange(200) % 2 == 1
    means = np.repeat(positive[:, None] + rng.normal(0, 0.3, (200, 1)), 2, axis=1)
    quiet, busy = learning.channel_weights(means, positive, rng.normal(0, [0.1, 3], (500, 2)))
    assert quiet > 20 * busy > 0
    assert (means @ [quiet, busy]).std() == pytest.approx(1)
