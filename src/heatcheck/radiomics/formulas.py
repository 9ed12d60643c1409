"""The 64 features, by the Image Biomarker Standardisation Initiative (Zwanenburg et al. 2020)."""

from typing import NamedTuple

import numpy as np

from heatcheck.radiomics.arrays import Array, Arrays

_FLAT_COARSENESS = 1e6

# One set of formulas serves runs, zones and dependences, under these names.
_SIZE_FEATURES = {
    "small": ("rlm_sre", "szm_sze", "ngl_lde"),
    "large": ("rlm_lre", "szm_lze", "ngl_hde"),
    "level_non_uniformity": ("rlm_glnu", "szm_glnu", "ngl_glnu"),
    "level_non_uniformity_norm": ("rlm_glnu_norm", "szm_glnu_norm", None),
    "size_non_uniformity": ("rlm_rlnu", "szm_zsnu", "ngl_dcnu"),
    "size_non_uniformity_norm": ("rlm_rlnu_norm", "szm_zsnu_norm", "ngl_dcnu_norm"),
    "percentage": ("rlm_r_perc", "szm_z_perc", None),
    "level_variance": ("rlm_gl_var", "szm_gl_var", "ngl_gl_var"),
    "size_variance": ("rlm_rl_var", "szm_zs_var", "ngl_dc_var"),
    "entropy": ("rlm_rl_entr", "szm_zs_entr", "ngl_dc_entr"),
    "low": ("rlm_lgre", "szm_lgze", "ngl_lgce"),
    "high": ("rlm_hgre", "szm_hgze", "ngl_hgce"),
    "small_low": ("rlm_srlge", "szm_szlge", "ngl_ldlge"),
    "small_high": ("rlm_srhge", "szm_szhge", "ngl_ldhge"),
    "large_low": ("rlm_lrlge", "szm_lzlge", "ngl_hdlge"),
    "large_high": ("rlm_lrhge", "szm_lzhge", "ngl_hdhge"),
}
NAMES = (
    *("cm_energy", "cm_contrast", "cm_corr", "cm_joint_var", "cm_inv_diff_mom", "cm_sum_avg", "cm_sum_var"),
    *("cm_sum_entr", "cm_joint_entr", "cm_diff_var", "cm_diff_entr", "cm_info_corr1", "cm_info_corr2"),
    *(name for family in zip(*_SIZE_FEATURES.values(), strict=True) for name in family if name),
    *("ngt_coarseness", "ngt_contrast", "ngt_busyness", "ngt_complexity", "ngt_strength"),
)


class Lists(NamedTuple):
    """One family's cells, each field (images, matrices, cells). `rank` numbers the distinct columns."""

    value: Array
    level: Array
    column: Array
    rank: Array


def _moments(xp: Arrays, p: Array, at: Array) -> tuple[Array, Array]:
    """The mean and variance of a distribution."""
    mean = xp.dot(p, at)
    deviation = mean - at
    return mean, xp.dot(p, deviation * deviation)


def _co_occurrence(xp: Arrays, cells: Lists, n_levels: int) -> dict[str, Array]:
    """A cell off the diagonal stands for two cells of the symmetric matrix, each with half its share."""
    lib, bins = xp.lib, n_levels + 1
    level, gap = xp.constant(np.arange(float(bins))), cells.column - cells.level
    p = cells.value * xp.inverse(xp.total(cells.value))
    margin = (xp.sum_by(p, cells.level, bins) + xp.sum_by(p, cells.column, bins)) * 0.5
    sums, gaps = xp.sum_by(p, cells.level + cells.column, 2 * bins), xp.sum_by(p, gap, bins)
    sum_mean, sum_variance = _moments(xp, sums, xp.constant(np.arange(2.0 * bins)))
    variance, contrast = _moments(xp, margin, level)[1], xp.dot(gaps, level**2)
    entropy, margin_entropy = xp.entropy(p) + xp.total(gaps[..., 1:]), xp.entropy(margin)
    information = margin_entropy * 2 - entropy
    return {
        "cm_energy": xp.dot(p * p, 1 - 0.5 * lib.minimum(gap, 1)),
        "cm_contrast": contrast,
        "cm_corr": contrast * xp.inverse(variance, xp.noise) * -0.5 + 1,
        "cm_joint_var": variance,
        "cm_inv_diff_mom": xp.dot(gaps, 1 / (1 + level**2)),
        "cm_sum_avg": sum_mean,
        "cm_sum_var": sum_variance,
        "cm_sum_entr": xp.entropy(sums),
        "cm_joint_entr": entropy,
        "cm_diff_var": _moments(xp, gaps, level)[1],
        "cm_diff_entr": xp.entropy(gaps),
        "cm_info_corr1": information * xp.inverse(margin_entropy, xp.noise) * -1,
        "cm_info_corr2": xp.guarded(lambda x: lib.sqrt(-lib.expm1(-2 * x)), information, xp.noise),
    }


def _sizes(xp: Arrays, cells: Lists, n_levels: int) -> dict[str, Array]:
    count, level = xp.total(cells.value), xp.constant(np.arange(1.0, n_levels + 1))
    p, squared = cells.value * xp.inverse(count), cells.column * cells.column
    by_level, small, large = (
        xp.sum_by(x, cells.level - 1, n_levels) for x in (p, p * (1 / squared), p * squared)
    )
    by_size = xp.sum_by(p, cells.rank, cells.rank.shape[-1])
    level_energy, size_energy = xp.dot(by_level, by_level), xp.dot(by_size, by_size)
    mean_size, size_variance = _moments(xp, p, cells.column)
    low, high = 1 / level**2, level**2
    return {
        "small": xp.total(small),
        "large": xp.total(large),
        "level_non_uniformity": level_energy * count,
        "level_non_uniformity_norm": level_energy,
        "size_non_uniformity": size_energy * count,
        "size_non_uniformity_norm": size_energy,
        "percentage": xp.inverse(mean_size),
        "level_variance": _moments(xp, by_level, level)[1],
        "size_variance": size_variance,
        "entropy": xp.entropy(p),
        "low": xp.dot(by_level, low),
        "high": xp.dot(by_level, high),
        "small_low": xp.dot(small, low),
        "small_high": xp.dot(small, high),
        "large_low": xp.dot(large, low),
        "large_high": xp.dot(large, high),
    }


def _tones(xp: Arrays, table: Array, n_levels: int) -> dict[str, Array]:
    """Which levels occur is an input of its own, so that features change smoothly between two images."""
    pixels, distance, present = (table[..., row * n_levels : (row + 1) * n_levels] for row in range(3))
    level = xp.constant(np.arange(1.0, n_levels + 1))
    per_pixel, kinds = xp.inverse(xp.total(pixels)), xp.total(present)
    p, summed = pixels * per_pixel, xp.total(distance)
    (mean, variance), weighted = _moments(xp, p, level), xp.dot(p, distance)

    def over_present(pairs: Array) -> Array:
        return xp.product(xp.lib.matmul, pairs, present[..., None])[..., 0]

    mass, deviation = pixels * level, mean - level
    unevenness = xp.dot(over_present(xp.each(xp.lib.abs, mass[..., None] - mass[..., None, :])), present)
    safe = xp.guarded(lambda x: x, pixels, instead=1)  # An absent level has no weight, whatever this is.
    share = xp.each(lambda x: 1 / x, safe[..., None] + safe[..., None, :])
    apart = over_present(share * xp.lib.abs(level[:, None] - level))
    return {
        "ngt_coarseness": xp.inverse(weighted, instead=_FLAT_COARSENESS),
        "ngt_contrast": variance * summed * per_pixel * xp.inverse(kinds * (kinds - 1)) * 2,
        "ngt_busyness": weighted * xp.inverse(unevenness * per_pixel),
        "ngt_complexity": xp.dot(apart, pixels * distance) * per_pixel * 2,
        "ngt_strength": (kinds * variance + xp.dot(present, deviation * deviation)) * xp.inverse(summed) * 2,
    }


def all_features(xp: Arrays, families: list[Lists], n_levels: int) -> Array:
    """The features (images, 64) in the order of `NAMES`, averaged over the directions that have any cell."""
    pairs, *sized, tones = families
    found = _co_occurrence(xp, pairs, n_levels)
    # An empty direction has a negligible weight rather than none, since all of them may be empty.
    weights = xp.guarded(xp.lib.ones_like, xp.total(pairs.value), instead=1e-15)
    weights = weights * xp.inverse(xp.sum(weights, 1)[:, None])
    columns = [xp.sum(xp.join([found[name] for name in NAMES[: len(found)]]) * weights, 1)]
    for index, cells in enumerate(sized):
        found = _sizes(xp, cells, n_levels)
        named = xp.join([found[kind] for kind, names in _SIZE_FEATURES.items() if names[index]])
        columns.append(xp.sum(named, 1) * (1 / cells.level.shape[1]))
    found = _tones(xp, tones.value, n_levels)
    return xp.join([*columns, xp.join([found[name] for name in NAMES[-len(found) :]])[:, 0]])
