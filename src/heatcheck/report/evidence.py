"""The audit's findings as the macros of `audit_parts.html` take them, with their pictures drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image

from heatcheck.audit.findings import Finding, Picture, headline
from heatcheck.audit.views import seen
from heatcheck.data.images import read_image
from heatcheck.data.preprocessing import resize
from heatcheck.report.pages import embedded
from heatcheck.report.privacy import Privacy
from heatcheck.report.table import PValue, Table, text

_SIDE = 192


def _drawn(picture: Picture, privacy: Privacy) -> dict[str, Any]:
    row, url = privacy.manifest.iloc[picture.id], None
    if privacy.may_show(picture.id):
        image = resize(read_image(row.image, color=picture.view == "whole"), _SIDE, _SIDE)
        pixels = image if picture.view == "whole" else seen(image, row, picture.view)
        url = embedded(Image.fromarray(np.rint(255 * pixels.clip(0, 1)).astype(np.uint8)))
    names = [privacy.image_name(picture.id), privacy.patient_name(picture.id), picture.caption]
    return {"url": url, "label": row.label, "caption": ", ".join(filter(None, names))}


def evidence(findings: Sequence[Finding], privacy: Privacy) -> dict[str, Any]:
    """Only names and pictures that `privacy` allows are in it. Its manifest is the audited one."""
    sections: dict[str, list[dict]] = {}
    for finding in findings:
        pictures = finding.pictures if privacy.images else []
        sections.setdefault(finding.section, []).append(
            finding.model_dump(exclude={"cases"})
            | {
                "p": None if finding.p is None else text(PValue(finding.p)),
                "pictures": [[_drawn(picture, privacy) for picture in some] for some in pictures],
                "table": Table("", finding.table) if finding.table else None,
            }
        )
    return {
        "headline": headline(findings),
        "flagged": any(one.flagged for one in findings),
        "sections": sections,
    }


def cases(findings: Sequence[Finding], privacy: Privacy) -> pd.DataFrame:
    """A row for each image that a check counted."""
    rows = pd.DataFrame(
        [
            (one.check, place + 1, image)
            for one in findings
            for place, ids in enumerate(one.cases)
            for image in ids
        ],
        columns=["check", "set", "id"],
    )
    shown = ["pseudonym", "patient_pseudonym", "label", *["image", "patient_id"] * privacy.names]
    return rows.join(privacy.key[shown].assign(split=privacy.manifest.split), on="id").drop(columns="id")
