"""3x3 convolution by Winograd's minimal filtering, F(4x4, 3x3) (Lavin and Gray 2016).

A 4x4 tile of outputs takes 36 multiplications for each pair of channels instead of 144. The result is the
convolution itself, to float32 rounding.
"""

import functools
from dataclasses import replace

import numpy as np
from keras import ops

from heatcheck import backend
from heatcheck.backend import Tensor
from heatcheck.models.steps import Pair, Step, Weights, Window, pad

TILE, SPAN = 4, 6
_POINTS = np.array([0, 0.625, -0.625, 1.5, -1.5])  # Nearer to 1 than the usual ones, so rounding is smaller.
_LEAST_CHANNELS = 128  # With fewer (half as many under oneDNN), moving the tiles costs more than is saved.


def _evaluation(terms: int) -> np.ndarray:
    """Evaluates a polynomial of `terms` coefficients at the five points and at infinity."""
    return np.vstack([np.vander(_POINTS, terms, increasing=True), np.eye(terms)[-1]])


_INTO = np.linalg.inv(_evaluation(SPAN)).T
_OUT_OF = _evaluation(TILE).T


def _along_both_axes(matrix: np.ndarray, tiles: Tensor) -> Tensor:
    """`matrix` applied to the rows and the columns of square tiles, whose pixels run along the first axis."""
    rows, side = matrix.shape
    if not backend.uses_onednn():  # One product is more arithmetic, but only oneDNN is quick at thin ones.
        return ops.matmul(np.kron(matrix, matrix).astype(np.float32), ops.reshape(tiles, (side**2, -1)))
    matrix = matrix.astype(np.float32)
    return ops.matmul(
        matrix, ops.reshape(ops.matmul(matrix, ops.reshape(tiles, (side, -1))), (rows, side, -1))
    )


def multiply_tiles(kernel: Tensor, tiles: Tensor, *, backward: bool = False) -> Tensor:
    """From `tiles` (36, tiles, C), the output pixels (16 * tiles, channels): by place in the tile, then tile.

    `backward` convolves with the kernel mirrored and transposed, by mirroring the tiles instead.
    """
    into, out_of = (_INTO[:, ::-1], _OUT_OF[::-1]) if backward else (_INTO, _OUT_OF)
    kernel = ops.transpose(kernel, (0, 2, 1)) if backward else kernel
    spectra = ops.reshape(_along_both_axes(into, tiles), (SPAN**2, -1, kernel.shape[1]))
    return ops.reshape(_along_both_axes(out_of, ops.matmul(spectra, kernel)), (-1, kernel.shape[2]))


def _convolve(pads: tuple[Pair, Pair], backward: bool, kernel: Tensor, x: Tensor) -> Tensor:
    (top, bottom), (left, right) = pads
    height, width = x.shape[1] + top + bottom - 2, x.shape[2] + left + right - 2
    down, across = -(-height // TILE), -(-width // TILE)
    x = pad(Window(pads=((top, bottom + -height % TILE), (left, right + -width % TILE))), x)
    count = ops.shape(x)[0]
    image = ops.arange(count, dtype="int32")[:, None]

    i, j, row, column = np.indices((SPAN, SPAN, down, across), np.int32).reshape(4, SPAN**2, 1, -1)
    reads = image * (x.shape[1] * x.shape[2]) + ((row * TILE + i) * x.shape[2] + column * TILE + j)
    tiles = backend.take_rows(ops.reshape(x, (-1, x.shape[3])), reads)
    pixels = multiply_tiles(kernel, tiles, backward=backward)

    row, column = np.indices((height, width), np.int32)
    place, tile = row % TILE * TILE + column % TILE, row // TILE * across + column // TILE
    return backend.take_rows(pixels, (count * place + image[..., None]) * (down * across) + tile)


def suits(step: Step, source: tuple[int, ...]) -> bool:
    """Whether this algorithm computes `step` on an input of shape `source`, and gains by it."""
    if (
        step.kind != "conv"
        or step.window is None
        or replace(step.window, pads=Window().pads) != Window((3, 3))
    ):
        return False
    if backend.on_gpu():  # cuDNN makes this choice itself.
        return False
    channels = min(source[2], step.shape[2]) * (2 if backend.uses_onednn() else 1)
    return channels >= _LEAST_CHANNELS and min(step.shape[:2]) >= TILE and np.max(step.window.pads) <= 2


def rewrite(step: Step) -> Step:
    """The same convolution as a "winograd" step, whose kernel is (36, inputs, outputs)."""
    assert step.window
    (top, bottom), (left, right) = step.window.pads
    forward = functools.partial(_convolve, step.window.pads, False)
    backward = functools.partial(_convolve, ((2 - top, 2 - bottom), (2 - left, 2 - right)), True)

    def weights() -> Weights:
        kernel, bias = step.weights()
        return [ops.reshape(_along_both_axes(_evaluation(3), kernel), (-1, *kernel.shape[2:])), bias]

    def function(weights: Weights, x: Tensor) -> Tensor:
        return ops.add(backend.with_gradient(forward, backward, weights[0], x), weights[1])

    return replace(step, kind="winograd", function=function, weights=weights)
