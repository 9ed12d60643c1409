"""Finding images that are copies of each other, also after resizing, re-encoding or a change of contrast."""

import numpy as np
from PIL import Image
from scipy import ndimage

SIDE = 48
NEAR = 0.95
_SKETCH = 128
_BLOCK = 2048


def fingerprint(image: np.ndarray) -> np.ndarray:
    """A high-pass thumbnail of unit length: the product of two is their correlation."""
    small = np.asarray(Image.fromarray(image).resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    detail = (small - ndimage.gaussian_filter(small, 1.5)).ravel()
    detail -= detail.mean()
    return (detail / max(float(np.linalg.norm(detail)), 1e-3)).astype(np.float16)


def _sketch(prints: np.ndarray) -> np.ndarray:
    """A short random projection. Near `NEAR` it keeps a correlation to within about 0.01."""
    projection = np.random.default_rng(0).standard_normal((SIDE * SIDE, _SKETCH), np.float32)
    short = np.concatenate([prints[i : i + _BLOCK] @ projection for i in range(0, len(prints), _BLOCK)])
    return short / np.maximum(np.linalg.norm(short, axis=1, keepdims=True), 1e-6)


def near_pairs(first: np.ndarray, second: np.ndarray | None = None) -> np.ndarray:
    """(K, 2) indices of fingerprints that correlate above `NEAR`: between two sets, or i < j within one."""
    within = second is None
    left = _sketch(first)
    second, right = (first, left) if second is None else (second, _sketch(second))
    pairs = [np.empty((0, 2), int)]
    for top in range(0, len(left), _BLOCK):
        for side in range(top if within else 0, len(right), _BLOCK):
            close = left[top : top + _BLOCK] @ right[side : side + _BLOCK].T > NEAR - 0.06
            if within and top == side:
                close = np.triu(close, 1)
            rows, columns = top + np.flatnonzero(close.any(axis=1)), side + np.flatnonzero(close.any(axis=0))
            i, j = np.nonzero(first[rows].astype(np.float32) @ second[columns].astype(np.float32).T > NEAR)
            found = np.column_stack([rows[i], columns[j]])
            pairs.append(found[found[:, 0] < found[:, 1]] if within else found)
    return np.concatenate(pairs)
