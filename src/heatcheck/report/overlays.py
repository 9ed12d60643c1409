"""A heatmap over its image at the image's own size, with a colour bar and a caption outside it."""

from functools import cache

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageDraw, ImageFont

from heatcheck.data.preprocessing import Preprocessing, resize
from heatcheck.report import style


def picture(pixels: np.ndarray) -> Image.Image:
    """From (H, W), (H, W, 1) or (H, W, 3) in [0, 1]."""
    levels = np.rint(255 * np.atleast_3d(pixels)).astype(np.uint8)
    return Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels).convert("RGB")


def on_original(original: np.ndarray, heatmap: np.ndarray, preprocessing: Preprocessing) -> Image.Image:
    """What a crop hid from the model is darkened."""
    window = preprocessing.window(*original.shape[:2])
    enlarged = resize(style.relative(heatmap), *original[window].shape[:2])
    shown = picture(0.35 * original)
    seen = picture(style.overlay(original[window], enlarged, bool(heatmap.min() < 0)))
    shown.paste(seen, (window[1].start, window[0].start))
    return shown


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(findfont("DejaVu Sans"), size)


def annotated(overlay: Image.Image, heatmap: np.ndarray, lines: list[str]) -> Image.Image:
    """The overlay, unscaled at the top left, with its colour bar in the map's own units and `lines` below."""
    unit, signed, peak = max(11, max(overlay.size) // 36), bool(heatmap.min() < 0), style.peak(heatmap)
    font, tall = _font(unit), max(overlay.height, 5 * unit)
    width = max(overlay.width + 8 * unit, *(round(font.getlength(line)) + unit for line in lines))
    page = Image.new("RGB", (width, tall + round((0.6 + 1.3 * len(lines)) * unit)), "white")
    page.paste(overlay)
    ramp = np.linspace(1, -1 if signed else 0, tall - 2 * unit)[:, None].repeat(unit, axis=1)
    page.paste(picture(style.colouring(signed).to_rgba(ramp)[..., :3]), (overlay.width + unit // 2, unit))
    draw = ImageDraw.Draw(page)
    for height, value in zip(
        (unit, tall / 2, tall - unit), np.linspace(peak, -peak * signed, 3), strict=True
    ):
        draw.text((overlay.width + 2 * unit, height), f"{value:z.2g}", "black", font, anchor="lm")
    for index, line in enumerate(lines):
        draw.text((unit / 2, tall + (0.3 + 1.3 * index) * unit), line, "black", font)
    return page
