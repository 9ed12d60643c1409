import pandas as pd

from heatcheck.report.table import Interval, PValue, Table, with_holm

TABLE = Table(
    "50% & more.",
    [
        {"Class": "=1+1|<b>", "Score": Interval(0.5, 0.25, 0.75), "p": PValue(1e-5), "Images": 1200},
        {"Class": r"[a_b]\input{x}", "Score": None, "p": PValue(0.04), "Images": 3},
    ],
    "Synthetic.",
)


def test_text_stays_text_and_the_notice_is_in_every_form(tmp_path):
    TABLE.save(tmp_path / "t")
    stored = pd.read_csv(tmp_path / "t.csv")
    assert stored.iloc[0].tolist() == ["'=1+1|<b>", 0.5, 0.25, 0.75, 1e-5, 1200, "Synthetic."]
    markdown, latex = ((tmp_path / f"t.{kind}").read_text() for kind in ("md", "tex"))
    assert r"| =1+1\|\<b\> | 0.500 [0.250, 0.750] | \<0.001 | 1,200 |" in markdown
    assert r"{[}a\_b{]}\textbackslash{}input\{x\} & n/a & 0.040 & 3 \\" in latex
    assert r"\caption{50\% \& more. Synthetic.}" in latex
    assert "Synthetic." in markdown


def test_holm_adjusts_a_tables_p_values():
    assert [row["p"] for row in with_holm(TABLE.rows)] == [2e-5, 0.04]
