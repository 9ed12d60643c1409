"""Seeded synthetic images whose organs and lesions are known exactly."""

from heatcheck.data.phantom.chests import CLASSES, chest
from heatcheck.data.phantom.drawing import Phantom
from heatcheck.data.phantom.textures import texture
from heatcheck.data.phantom.tumours import TUMOURS, tumour

__all__ = ["CLASSES", "DRAW", "TUMOURS", "Phantom", "chest", "texture", "tumour"]

DRAW = {"chest": chest, "tumour": tumour, "texture": texture}
