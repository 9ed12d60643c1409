"""What a page that gets passed around may show of the people in it."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from heatcheck.files import write_csv


@dataclass(frozen=True)
class Privacy:
    """For the images of one manifest, by id. `names` shows real names, and `prefix` tells sets apart."""

    manifest: pd.DataFrame
    images: bool = True
    names: bool = False
    prefix: str = ""

    @cached_property
    def key(self) -> pd.DataFrame:
        """Each image's pseudonyms beside its real names. Keep it apart from the page."""
        rows = self.manifest.set_index("id")
        patients = pd.factorize(rows.patient_id.str.casefold().replace("", None))[0]
        pseudonyms = {
            "pseudonym": [f"{self.prefix}I{one:04}" for one in rows.index],
            "patient_pseudonym": [f"{self.prefix}P{one:04}" if one >= 0 else "" for one in patients],
        }
        return rows.assign(**pseudonyms)[[*pseudonyms, "image", "patient_id", "label"]]

    def image_name(self, one: int) -> str:
        return Path(self.key.image[one]).name if self.names else self.key.pseudonym[one]

    def patient_name(self, one: int) -> str:
        """Empty if the patient is not known."""
        return self.key["patient_id" if self.names else "patient_pseudonym"][one]

    @cached_property
    def _burnt_in(self) -> set[int]:
        declared = self.manifest.digest[self.manifest.burnt_in]
        return set(self.manifest.id[self.manifest.digest.isin(declared)])

    def may_show(self, one: int) -> bool:
        """Not if its header, or that of a file with the same pixels, declares burnt-in text."""
        return self.images and one not in self._burnt_in

    def write_key(self, path: Path) -> None:
        write_csv(path, self.key)
