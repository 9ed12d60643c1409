import keras
import pytest


@pytest.fixture(autouse=True)
def same_draws_in_any_order():
    """Initial weights and dropout must not depend on which tests ran before."""
    keras.utils.set_random_seed(0)
