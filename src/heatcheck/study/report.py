"""Settings for what a study's pages and figures may show."""

from heatcheck.study.base import Name, Settings


class Report(Settings):
    """`images: false` shows no image. `names: true` shows file names and patient ids, not pseudonyms."""

    models: list[Name] | None = None  # Those that the summary, the audit and the gallery speak of.
    images: bool = True
    names: bool = False
