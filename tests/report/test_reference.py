"""Today's statistics, on the per-image results of the recorded runs, give the recorded tables and claims."""

import pytest

from heatcheck.report.checking import recomputed
from heatcheck.shipped import SHIPPED


@pytest.mark.parametrize("study", sorted(path.stem for path in SHIPPED.glob("workflow/studies/*.yaml")))
def test_recorded_results_give_the_recorded_tables(study):
    found = list(recomputed(SHIPPED / "results/reference/cpu" / study))
    assert [line for one in found for line in one.moved] == []
    assert sum(one.compared for one in found) > 1000
