"""PLI's infection map as evidence for a class, alone and weighted by Grad-CAM."""

import numpy as np

from heatcheck.explainers.cam import gradcam
from heatcheck.explainers.request import Request
from heatcheck.models.classifier import PREDICTED
from heatcheck.pli.inference import infer_batches, rules_for
from heatcheck.pli.rules import Rules, log_odds


def pli(request: Request, *, rules: Rules | None = None) -> np.ndarray:
    """The log odds of the infection map, negated for the class that is not the positive one."""
    rules = rules_for(request.classifier, rules, request.images)
    maps = request.blank_maps()
    for batch, infection in infer_batches(request.classifier, rules, request.images, request.batch_size):
        targets = request.targets[batch.rows]
        targets = np.where(targets == PREDICTED, batch.logits.argmax(axis=1)[:, None], targets)
        signs = np.where(targets == rules.positive, 1, -1)[..., None, None]
        maps[batch.rows] = signs * log_odds(infection)[:, None]
    return maps


def pli_gradcam(request: Request, *, rules: Rules | None = None, layer: str | None = None) -> np.ndarray:
    """PLI times Grad-CAM: the hybrid that Ennab and Mcheick (2025) propose."""
    return pli(request, rules=rules) * gradcam(request, layer=layer)
