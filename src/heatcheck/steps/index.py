"""Link the reports of one scale, those of earlier runs included."""

from pathlib import Path

from heatcheck.files import read_json
from heatcheck.folder import Folder
from heatcheck.report.pages import write_page


def run(*, index: Path) -> None:
    folders = [Folder(path) for path in sorted(index.parent.iterdir())]
    write_page(index, "index.html", studies=[read_json(one.entry) for one in folders if one.entry.exists()])
