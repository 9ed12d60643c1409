"""Settings for what a study's pages and figures may show."""

from heatcheck.study.base import Settings


class Report(Settings):
    """`images: false` shows no image. `names: true` shows file names and patient ids, not pseudonyms."""

    images: bool = True
    names: bool = False
