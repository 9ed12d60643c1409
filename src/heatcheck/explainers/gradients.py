"""Methods built on the gradient with respect to the pixels."""

from collections.abc import Callable, Sequence

import numpy as np
from keras import ops
from scipy.special import roots_sh_legendre

from heatcheck.backend import Tensor
from heatcheck.explainers.backprop import logit_gradients
from heatcheck.explainers.baselines import Baseline, baselines_for
from heatcheck.explainers.request import Request, positive, whole_number
from heatcheck.models.network import batches
from heatcheck.models.steps import Step, Weights


def _pixel_gradients(
    steps: Sequence[Step], weights: Sequence[Weights], images: Tensor, targets: Tensor
) -> Tensor:
    return logit_gradients(steps, weights, {0: images}, 0, targets, reduce=lambda gradient: gradient)


def over_images(request: Request, function: Callable[[np.ndarray, np.ndarray], Tensor]) -> np.ndarray:
    """The maps that `function(images, targets)` gives, a batch at a time."""
    maps = request.blank_maps()
    for part in batches(len(maps), request.batch_size):
        maps[part] = ops.convert_to_numpy(
            function(request.images[part].astype(np.float32), request.targets[part])
        )
    return maps


def _gradients(request: Request, images: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Gradients (N, K, H, W, C). All methods here share this one compiled function."""
    targets = np.broadcast_to(targets, (len(images), targets.shape[-1])).copy()
    return ops.convert_to_numpy(
        request.network.compiled(_pixel_gradients)(images.astype(np.float32), targets)
    )


def _magnitude(gradients: np.ndarray) -> np.ndarray:
    return np.einsum("...c->...", np.abs(gradients))


def saliency(request: Request) -> np.ndarray:
    """The absolute gradient, summed over channels (Simonyan et al. 2014)."""
    return over_images(request, lambda images, targets: _magnitude(_gradients(request, images, targets)))


def smoothgrad(request: Request, *, samples: int = 20, noise: float = 0.15) -> np.ndarray:
    """Mean saliency under Gaussian noise of `noise` times the image's range (Smilkov et al. 2017)."""
    samples, noise = whole_number("samples", samples), positive("noise", noise, or_zero=True)
    maps = request.blank_maps()
    for total, (image, targets) in zip(maps, request.each(), strict=True):
        rng = np.random.default_rng(request.seed)
        for part in batches(samples, request.batch_size):
            draws = rng.standard_normal((part.stop - part.start, *image.shape), dtype=np.float32)
            noisy = image + noise * np.ptp(image) * draws
            total += _magnitude(_gradients(request, noisy, targets)).sum(axis=0)
    return maps / samples


def along_path(
    request: Request, image: np.ndarray, start: np.ndarray, targets: np.ndarray, steps: int
) -> np.ndarray:
    """Each input's change from `start` times its mean gradient on the way: (K, H, W, C).

    The rule is Gauss-Legendre, whose nodes crowd near the baseline, where a network changes fastest.
    """
    nodes, shares = (a.astype(np.float32) for a in roots_sh_legendre(whole_number("steps", steps)))
    change = (image - start).astype(np.float32)
    mean = np.zeros((len(targets), *image.shape), np.float32)
    for part in batches(steps, request.batch_size):
        gradients = _gradients(request, start + np.multiply.outer(nodes[part], change), targets)
        mean += np.einsum("n,n...->...", shares[part], gradients)
    return mean * change


def integrated_gradients(request: Request, *, baseline: Baseline = 0.0, steps: int = 32) -> np.ndarray:
    """The gradient integrated along the line from the baseline (Sundararajan et al. 2017)."""
    maps = request.blank_maps()
    for total, (image, targets) in zip(maps, request.each(), strict=True):
        baselines = baselines_for(image, baseline)
        for start in baselines:
            total += along_path(request, image, start, targets, steps).sum(axis=-1) / len(baselines)
    return maps
