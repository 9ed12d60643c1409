import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads spin, and slow the other process.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real images, which is not distributed with the project."""
    if not os.environ.get("HEATCHECK_TEST_DATA"):
        pytest.skip("HEATCHECK_TEST_DATA is not set")
    return Path(os.environ["HEATCHECK_TEST_DATA"]).resolve()


def pytest_collection_modifyitems(items):
    """The slowest folders first, so that neither process ends up working alone."""
    items.sort(key=lambda item: {"workflow": 0, "explain": 1, "radiomics": 2}.get(item.path.parent.name, 3))
