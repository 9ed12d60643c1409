"""How alike two thumbnails are once one has been shifted and scaled onto the other.

A window is (top, height, left, width) as shares of an image's sides. A negative width mirrors it.
"""

import numpy as np

WHOLE = np.array([[0, 1, 0, 1]], np.float32)
_MARGIN = 0.06
# Samples a side, the two blurs whose difference is compared (in thumbnail pixels), and Gauss-Newton steps.
_COARSE, _FINE = (20, 1.6, 4.0, 2), (48, 0.7, 1.6, 2)
_WORTH_REFINING = 0.85


def _places(count: int) -> np.ndarray:
    return np.linspace(_MARGIN, 1 - _MARGIN, count, dtype=np.float32)


def _sampler(start: np.ndarray, length: np.ndarray, count: int, blur: float, side: int) -> np.ndarray:
    """(N, count, side) weights that sample one axis of each window through a Gaussian."""
    centres = (start[:, None] + length[:, None] * _places(count)) * side - 0.5
    distance = (centres[..., None] - np.arange(side, dtype=np.float32)) / (blur * length[:, None, None])
    weights = np.exp(np.maximum(-0.5 * distance * distance, -20))
    return weights / weights.sum(axis=2, keepdims=True)


def _unit(images: np.ndarray) -> np.ndarray:
    centred = images - images.mean(axis=(1, 2), keepdims=True)
    return centred / np.maximum(np.linalg.norm(centred, axis=(1, 2), keepdims=True), 1e-3)


def _detail(images: np.ndarray, windows: np.ndarray, count: int, *blurs: float) -> np.ndarray:
    top, height, left, width = windows.T
    side = images.shape[1]
    sharp, soft = (
        _sampler(top, height, count, blur, side) @ images @ _sampler(left, width, count, blur, side).mT
        for blur in blurs
    )
    return _unit(sharp - soft)


def _step(seen: np.ndarray, wanted: np.ndarray, windows: np.ndarray) -> np.ndarray:
    """The windows after one Gauss-Newton step (Lucas and Kanade 1981)."""
    places = _places(seen.shape[1])
    down, across = np.gradient((seen + wanted) / 2, float(places[1] - places[0]), axis=(1, 2))
    slopes = np.stack([down, down * places[:, None], across, across * places], axis=1)
    slopes = slopes.reshape(len(seen), 4, len(places) ** 2)
    errors = (wanted - seen).reshape(len(seen), len(places) ** 2, 1)
    change = np.linalg.solve(slopes @ slopes.mT + np.eye(4, dtype=np.float32), slopes @ errors)[..., 0]
    return windows + np.clip(0.8 * change, -0.04, 0.04) * windows[:, [1, 1, 3, 3]]


def _aligned(
    first: np.ndarray, second: np.ndarray, windows: np.ndarray, level: tuple[int, float, float, int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, sharp, soft, steps = level
    wanted = _detail(second, WHOLE, count, sharp, soft)
    for _ in range(steps):
        windows = _step(_detail(first, windows, count, sharp, soft), wanted, windows)
    return _detail(first, windows, count, sharp, soft), wanted, windows


def _levelled(detail: np.ndarray) -> np.ndarray:
    """Faint texture, which is an image's own, counts as much as the strong edges that a whole set shares."""
    typical = np.abs(detail).mean(axis=(1, 2), keepdims=True)
    return _unit(np.tanh(detail / (0.5 * typical + 1e-3)))


def likeness(first: np.ndarray, second: np.ndarray, windows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For N pairs, the correlation of fine detail between `second` and a window of `first`, and that window.

    `windows` are first guesses. Pairs that differ in coarse detail already score 0.
    """
    first, second = first.astype(np.float32), second.astype(np.float32)
    seen, wanted, windows = _aligned(first, second, windows, _COARSE)
    close, scores = (seen * wanted).sum(axis=(1, 2)) > _WORTH_REFINING, np.zeros(len(first))
    seen, wanted, windows[close] = _aligned(first[close], second[close], windows[close], _FINE)
    scores[close] = (_levelled(seen) * _levelled(wanted)).sum(axis=(1, 2))
    return scores, windows
