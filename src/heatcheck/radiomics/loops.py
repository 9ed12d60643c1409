"""The loops over pixels, compiled. `levels` is an int32 image in which 0 is background."""

import numpy as np
from numba import njit

LEVEL_BITS = 9
_TABLE_COLUMNS = 256  # Larger runs and zones are rare, and are counted by sorting.

compiled = njit(cache=True, nogil=True, error_model="numpy")


@compiled
def _overlap(length: int, shift: int) -> tuple[int, int]:
    """The positions along a side from which a step of `shift` stays inside."""
    return min(max(-shift, 0), length), max(length - max(shift, 0), 0)


@compiled
def pairs(levels: np.ndarray, down: int, across: int) -> tuple[np.ndarray, np.ndarray]:
    """The lower and the higher level of each pixel and its partner. The lower is 0 where there is no pair."""
    low, high = np.zeros_like(levels), np.zeros_like(levels)
    left, right = _overlap(levels.shape[1], across)
    for y in range(levels.shape[0] - down):
        own, partner = levels[y, left:right], levels[y + down, left + across :]
        lower, higher = low[y, left:right], high[y, left:right]
        for x in range(right - left):
            lower[x], higher[x] = min(own[x], partner[x]), max(own[x], partner[x])
    return low, high


@compiled
def run_lengths(levels: np.ndarray, down: int, across: int) -> np.ndarray:
    """The length of the run that each pixel is in: counted up along the run, then carried back."""
    height, width = levels.shape
    lengths = np.ones_like(levels)
    if down == 0:
        for y in range(height):
            row, out, length = levels[y], lengths[y], 1
            for x in range(width - 1):
                length = length * (row[x] == row[x + 1]) + 1
                out[x + 1] = length
            for x in range(width - 1, 0, -1):
                length = max(length * (row[x - 1] == row[x]), out[x - 1])
                out[x - 1] = length
        return lengths
    left, right = _overlap(width, across)
    for y in range(height - 1):
        own, partner = levels[y, left:right], levels[y + 1, left + across :]
        here, there = lengths[y, left:right], lengths[y + 1, left + across :]
        for x in range(right - left):
            there[x] = here[x] * (own[x] == partner[x]) + 1
    for y in range(height - 2, -1, -1):
        own, partner = levels[y, left:right], levels[y + 1, left + across :]
        here, there = lengths[y, left:right], lengths[y + 1, left + across :]
        for x in range(right - left):
            here[x] = max(here[x], there[x] * (own[x] == partner[x]))
    return lengths


@compiled
def _root(parents: np.ndarray, pixel: int) -> int:
    while parents[pixel] != pixel:
        parents[pixel] = parents[parents[pixel]]
        pixel = parents[pixel]
    return pixel


@compiled
def zones(levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each pixel, the flat index of its 8-connected zone's first pixel; and there, the zone's size.

    Each pixel first points at one earlier neighbour of its level. Few pixels join two zones that were apart.
    """
    height, width = levels.shape
    framed = np.full((height + 1, width + 2), -1, np.int32)
    parents, joins = np.empty(levels.size, np.uint32), np.empty(levels.size, np.bool_)
    for y in range(height):
        above, row = framed[y], framed[y + 1]
        for x in range(width):
            row[x + 1] = levels[y, x]
        parent, join = parents[y * width :], joins[y * width :]
        for x in range(width):
            level = row[x + 1]
            left, up = row[x] == level, above[x + 1] == level
            before, after = above[x] == level, above[x + 2] == level
            back = width if up else width + 1 if before else 1 if left else after * (width - 1)
            parent[x] = y * width + x - back
            join[x] = after & (left | before) & (not up)
    for pixel in range(levels.size):  # A parent always comes first, so one sweep reaches every root.
        parents[pixel] = parents[parents[pixel]]
    for pixel in range(levels.size):
        if joins[pixel]:
            one, other = _root(parents, parents[pixel]), _root(parents, parents[pixel - width + 1])
            parents[max(one, other)] = min(one, other)
    sizes = np.zeros(levels.size, np.int32)
    for pixel in range(levels.size):
        root = parents[pixel] = parents[parents[pixel]]
        sizes[root] += 1
    return parents.reshape(levels.shape), sizes.reshape(levels.shape)


@compiled
def window_sums(levels: np.ndarray, values: np.ndarray, radius: int, threshold: int) -> np.ndarray:
    """The sum of `values` over the pixels of each window that are within `threshold` of its centre."""
    height, width = levels.shape
    sums, limit = np.zeros_like(values), np.int32(threshold)
    for y in range(height):
        for near in range(max(y - radius, 0), min(y + radius + 1, height)):
            for across in range(-radius, radius + 1):
                left, right = _overlap(width, across)
                own, other = levels[y, left:right], levels[near, left + across :]
                out, added = sums[y, left:right], values[near, left + across :]
                for x in range(right - left):
                    gap = np.int32(own[x] - other[x])
                    out[x] += added[x] * ((gap <= limit) & (gap >= -limit))
    return sums


@compiled
def tones(
    levels: np.ndarray, members: np.ndarray, sums: np.ndarray, n_levels: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each pixel's distance from its neighbours' mean level, and by level the pixels and their distances."""
    shape, levels, members, sums = levels.shape, levels.ravel(), members.ravel(), sums.ravel()
    distances, counted = np.empty(len(levels)), np.empty(len(levels), np.uint16)
    for pixel in range(len(levels)):
        counted[pixel] = levels[pixel] * (members[pixel] > 1)
        gap = np.int32(levels[pixel] * members[pixel] - sums[pixel]) * (counted[pixel] > 0)
        distances[pixel] = abs(float(np.int32(gap))) / max(np.int32(members[pixel] - 1), np.int32(1))
    table = np.zeros((2, 4, n_levels + 1))  # Four copies: neighbours often share a level, and would queue.
    for pixel in range(len(levels)):
        table[0, pixel & 3, counted[pixel]] += 1
        table[1, pixel & 3, counted[pixel]] += distances[pixel]
    table[:, :, 0] = 0
    return distances.reshape(shape), table[:, 0] + table[:, 1] + table[:, 2] + table[:, 3]


@compiled
def tally(levels: np.ndarray, columns: np.ndarray, n_levels: int) -> tuple[np.ndarray, np.ndarray]:
    """The sorted keys of the (column, level) pairs that occur, neither being 0, and how often each does."""
    levels, columns = levels.ravel(), columns.ravel()
    widest = columns[0]
    for pixel in range(len(columns)):
        widest = max(widest, columns[pixel])
    stride, width = n_levels + 1, min(widest, _TABLE_COLUMNS)
    table = np.zeros((width + 1) * stride, np.int32)
    large, found = np.empty(len(levels) if widest > width else 0, np.int64), 0
    for pixel in range(len(levels)):
        if columns[pixel] <= width:
            table[np.uint32(columns[pixel] * stride + levels[pixel])] += 1
        elif levels[pixel]:
            large[found] = np.int64(columns[pixel]) << LEVEL_BITS | levels[pixel]
            found += 1
    room = min(len(table) + found, len(levels)) + 1
    keys, counts, used = np.empty(room, np.int64), np.empty(room, np.int32), 0
    for column in range(1, width + 1):
        row = table[column * stride + 1 :]
        for index in range(n_levels):  # Written always and kept if occupied: a branch would be mispredicted.
            keys[np.uint32(used)], counts[np.uint32(used)] = column << LEVEL_BITS | index + 1, row[index]
            used += row[index] > 0
    for key in np.sort(large[:found]):
        if used == 0 or keys[used - 1] != key:
            keys[used], counts[used] = key, 0
            used += 1
        counts[used - 1] += 1
    return keys[:used], counts[:used]
