"""Self-contained HTML pages. Every value is escaped, and a page fetches nothing."""

import base64
import hashlib
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from heatcheck.files import write_text
from heatcheck.report.table import number


def embedded(picture: Image.Image, widest: int = 1600, quality: int = 88) -> str:
    """A picture as a data URL, no wider than a page needs."""
    picture, buffer = picture.convert("RGBA" if picture.mode == "RGBA" else "RGB"), io.BytesIO()
    picture.thumbnail((widest, 8 * widest))
    picture.save(buffer, "WEBP", quality=quality, alpha_quality=quality, method=1)
    return "data:image/webp;base64," + base64.b64encode(buffer.getvalue()).decode()


def write_page(path: Path, template: str, **values: Any) -> None:
    loader = PackageLoader("heatcheck.report")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    pages.filters["number"] = number
    pages.filters["sha256"] = lambda text: base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    write_text(path, pages.get_template(template).render(**values))
