"""Draw a study's figures."""

from pathlib import Path

from heatcheck.files import whole
from heatcheck.report import style
from heatcheck.report.figures import draw_figures
from heatcheck.report.results import Results
from heatcheck.report.stored import BASIS_NOTICES
from heatcheck.study.study import Study


def run(*, study: Study, unavailable: dict[str, str], figures: Path) -> None:
    results = Results(study, figures.parent, unavailable)
    with whole(figures) as scratch:
        scratch.mkdir()
        for name, figure in draw_figures(results):
            style.save(figure, scratch / name, BASIS_NOTICES[results.basis])
