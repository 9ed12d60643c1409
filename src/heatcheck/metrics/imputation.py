"""ROAD's noisy linear imputation (Rong et al. 2022): a removed pixel is a mean of its neighbours."""

import functools

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

_NOISE_SHARE_OF_RANGE = 0.01


@functools.lru_cache(maxsize=2)
def _laplacian(height: int, width: int) -> sparse.csr_array:
    """Each pixel minus its eight neighbours, of which the direct ones count twice as much as the diagonal."""
    down, across = (sparse.eye_array(side, k=1) + sparse.eye_array(side, k=-1) for side in (height, width))
    neighbours = 2 * sparse.kronsum(across, down) + sparse.kron(down, across)
    return sparse.csr_array(sparse.diags_array(neighbours.sum(axis=1)) - neighbours)


def impute(image: np.ndarray, removed: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """`image` (H, W, C) with the pixels in `removed` (H, W) filled in; by its mean if none is left."""
    pixels, gone = image.reshape(-1, image.shape[-1]).astype(float), removed.ravel()
    if gone.all():
        pixels[:] = pixels.mean(axis=0)
    elif gone.any():
        equations = _laplacian(*removed.shape)[gone]
        solver = splu(equations[:, gone].tocsc(), permc_spec="MMD_AT_PLUS_A", options={"SymmetricMode": True})
        pixels[gone] = solver.solve(-(equations[:, ~gone] @ pixels[~gone]))
    pixels[gone] += rng.normal(0, _NOISE_SHARE_OF_RANGE * np.ptp(image), (gone.sum(), 1))
    return pixels.reshape(image.shape).astype(np.float32)
