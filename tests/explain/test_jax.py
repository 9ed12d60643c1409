"""Tests of right answers again under JAX, in a process of their own since Keras fixes its backend."""

import os
import subprocess
import sys
from pathlib import Path

import keras
import pytest

TESTS = [
    "test_known_answers.py",
    "test_awkward_models.py::test_a_nested_backbone",
    "test_awkward_models.py::test_deeplift_is_complete_through_a_modern_block",
    "test_contract.py::test_one_changed_statistic_and_a_changed_activation_are_noticed",
    "test_fast_paths.py::test_the_fast_paths_run_no_whole_pass",
    "test_fast_paths.py::test_a_winograd_convolution_has_the_plain_gradient",
    "test_metrics.py::test_sanity_checks_leave_the_model_alone_and_pass_options_on",
]


@pytest.mark.skipif(keras.backend.backend() == "jax", reason="the whole suite is running under JAX")
def test_the_same_answers_under_jax():
    command = [sys.executable, "-m", "pytest", *(str(Path(__file__).parent / test) for test in TESTS)]
    result = subprocess.run(
        command, env=os.environ | {"KERAS_BACKEND": "jax"}, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout[-4000:]
