import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from heatcheck.report.checking import compare
from heatcheck.report.tolerances import allowed

TABLE = pd.DataFrame(
    [
        ["Grad-CAM", "0.50", "0.45", "0.60", "0.01", "3"],
        ["Control: edges", "0.20", "0.18", "0.22", "0.9", "1"],
    ],
    columns=["Map", "IoU", "IoU low", "IoU high", "p", "Seconds a map"],
)
MEASURED = {"headings": {"IoU": 0.3}, "fixed": {"maps": {"IoU": [1]}}}
NEVER = [np.inf] * 4


def test_each_kind_of_cell_gets_its_stated_tolerance():
    np.testing.assert_allclose(
        allowed(TABLE, "maps", "heatmaps", MEASURED, False), [[0, 0.3, *NEVER], [0, 0.002, *NEVER]]
    )
    np.testing.assert_allclose(allowed(TABLE, "maps", "heatmaps", None, False)[:, 1], [0.152, 0.042])
    np.testing.assert_allclose(allowed(TABLE, "maps", "heatmaps", MEASURED, True)[:, 1], 0.002)


@given(st.integers(0, 1), st.floats(-1, 1))
def test_a_cell_is_named_exactly_when_it_leaves_its_tolerance(row, change):
    found, limits = TABLE.copy(), allowed(TABLE, "maps", "heatmaps", MEASURED, False)
    found.iat[row, 1] = str(float(TABLE.iat[row, 1]) + round(change, 2) + 1e-4)
    moved = compare("maps", found, TABLE, limits).moved
    assert len(moved) == (abs(round(change, 2) + 1e-4) > (0.3, 0.002)[row])
    assert all(line.startswith(f"maps, row {row + 1} ({TABLE.Map[row]}), IoU: ") for line in moved)


def test_other_words_a_lost_number_and_a_lost_row_are_named():
    limits = allowed(TABLE, "maps", "heatmaps", MEASURED, False)
    assert compare("t", TABLE.replace({"Grad-CAM": "LIME", "0.20": ""}), TABLE, limits).moved == [
        "t, row 1 (Grad-CAM), Map: LIME, not Grad-CAM",
        "t, row 2 (Control: edges), IoU: nothing, not 0.20 ± 0.002",
    ]
    assert compare("t", TABLE[:1], TABLE, limits).moved == ["t: (1, 6) rows and columns, not (2, 6)"]
