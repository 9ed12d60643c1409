"""LIME and SHAP: linear models of the logit over superpixels, fitted on sampled coalitions.

Both draw coalitions in complementary pairs, which cancels the noise that pairwise interactions cause.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import comb
from sklearn.linear_model import Lasso, Ridge

from heatcheck.errors import InputError
from heatcheck.explainers.baselines import Baseline
from heatcheck.explainers.request import Request, positive, whole_number
from heatcheck.explainers.superpixels import games

Values = Callable[[np.ndarray], np.ndarray]


def _all_coalitions(players: int) -> np.ndarray:
    return (np.arange(2**players)[:, None] >> np.arange(players) & 1).astype(bool)


def regressor(surrogate: str, penalty: float | None) -> Lasso | Ridge:
    if surrogate not in ("ridge", "lasso"):
        raise InputError(f"surrogate must be 'ridge' or 'lasso'; got {surrogate!r}.")
    if surrogate == "ridge":
        return Ridge(1.0 if penalty is None else positive("penalty", penalty))
    return Lasso(1e-3 if penalty is None else positive("penalty", penalty), max_iter=10_000)


def lime_coefficients(
    values: Values, players: int, samples: int, seed: int, model: Lasso | Ridge, kernel_width: float
) -> np.ndarray:
    """The surrogate's coefficients (K, players) for `values(kept)`, which returns (samples, K)."""
    if 2**players <= samples:
        kept = _all_coalitions(players)
    else:
        half = np.random.default_rng(seed).random((samples // 2, players)) < 0.5
        kept = np.concatenate([half, ~half])
    cosine_distance = 1 - np.sqrt(kept.mean(axis=1))
    closeness = np.exp(-((cosine_distance / kernel_width) ** 2) / 2)
    model.fit(kept.astype(float), values(kept), sample_weight=closeness * samples / len(kept))
    return model.coef_.reshape(-1, players)


def lime(
    request: Request,
    *,
    segments: ArrayLike = 40,
    samples: int = 1000,
    baseline: Baseline = 0.0,
    surrogate: str = "ridge",
    penalty: float | None = None,
    kernel_width: float = 0.25,
) -> np.ndarray:
    """A linear fit to copies with superpixels off, weighted by cosine distance (Ribeiro et al. 2016)."""
    settings = whole_number("samples", samples, 2), request.seed, regressor(surrogate, penalty)
    width = positive("kernel_width", kernel_width)
    return np.stack(
        [
            game.paint(lime_coefficients(game, game.players, *settings, width))
            for game in games(request, segments, baseline)
        ]
    )


def _coalitions_by_size(players: int, pairs: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Distinct pairs of coalitions spread evenly over sizes, and weights that restore Shapley's kernel."""
    sizes = np.arange(1, players // 2 + 1)
    middle = np.where(2 * sizes == players, 0.5, 1.0)  # A pair of halves has only one size.
    available = np.minimum(np.rint(comb(players, sizes) * middle), pairs).astype(int)
    counts = np.zeros(len(sizes), int)
    for _ in range(min(pairs, available.sum())):
        counts[np.argmin(np.where(counts < available, (counts + 0.5) / middle, np.inf))] += 1
    kept: list[np.ndarray] = []
    weights = []
    for size, count, share in zip(sizes, counts, middle, strict=True):
        drawn: dict[bytes, np.ndarray] = {}
        while len(drawn) < count:
            coalition = rng.permutation(players) < size
            drawn[(coalition ^ coalition[0]).tobytes()] = coalition
        kept += drawn.values()
        weights += [share / (size * (players - size) * count) for _ in drawn]
    return np.array(kept), np.array(weights)


def shapley_values(values: Values, players: int, samples: int, seed: int) -> np.ndarray:
    """Shapley values (K, players) of `values(kept)`; exact when `samples` covers every coalition.

    Sizes are sampled evenly (Musco and Witter 2025). The values always sum to the full game's gain.
    """
    if samples < min(2 * players, 2**players):
        raise InputError(
            f"shap needs at least {2 * players} samples for {players} superpixels; got {samples}."
        )
    nothing, everything = values(np.repeat([[False], [True]], players, axis=1))
    even_share = (everything - nothing)[:, None] / players
    if players == 1:
        return even_share
    kept, weights = _coalitions_by_size(players, samples // 2 - 1, np.random.default_rng(seed))
    inside, outside = np.split(values(np.concatenate([kept, ~kept])), 2)
    share = kept.mean(axis=1, keepdims=True)
    design, excess = kept - share, (inside - outside) / 2 - (share - 0.5) * (everything - nothing)
    root = np.sqrt(weights)[:, None]
    return even_share + np.linalg.lstsq(design * root, excess * root, rcond=1e-10)[0].T


def shap(
    request: Request, *, segments: ArrayLike = 40, samples: int = 1000, baseline: Baseline = 0.0
) -> np.ndarray:
    """Each superpixel's Shapley value (Lundberg and Lee 2017), given to all its pixels."""
    samples = whole_number("samples", samples, 2)
    return np.stack(
        [
            game.paint(shapley_values(game, game.players, samples, request.seed))
            for game in games(request, segments, baseline)
        ]
    )
