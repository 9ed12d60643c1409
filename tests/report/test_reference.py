"""Today's statistics, on the per-image results of the recorded runs, give the recorded tables and claims."""

import io

import pandas as pd
import pytest

from heatcheck.files import as_csv
from heatcheck.report.claims import judge
from heatcheck.report.rebuilding import reopen
from heatcheck.report.tables import build_tables
from heatcheck.shipped import SHIPPED


@pytest.mark.parametrize("folder", sorted(SHIPPED.glob("results/reference/*/*/")), ids=lambda path: path.name)
def test_recorded_results_give_the_recorded_tables(folder):
    results = reopen(folder)
    built = {f"tables/{name}.csv": table.csv() for name, table in build_tables(results).items()}
    assert {folder / name for name in built} == set(folder.glob("tables/*.csv"))
    for name, text in (built | {"claims.csv": as_csv(judge(results))}).items():
        ours, recorded = pd.read_csv(io.StringIO(text)), pd.read_csv(folder / name)
        pd.testing.assert_frame_equal(ours, recorded, rtol=1e-5, atol=1e-7, obj=name)
