"""How many of our samples match the error of a peer's."""

from collections.abc import Sequence

import numpy as np
from contenders import PEERS, Call, ours
from subjects import Subject


def relative_error(calls: Sequence[Call], samples: int, runs: int) -> float:
    """The squared distance of a map from the library's own converged one, over that map's squared norm.

    The variance among independent runs estimates the first without bias, and their mean the second.
    """
    errors = []
    for call in calls:
        maps = np.stack([call(samples, seed) for seed in range(runs)]).astype(float)
        variance = maps.var(axis=0, ddof=1).sum()
        errors.append(variance / ((maps.mean(axis=0) ** 2).sum() - variance / runs))
    return float(np.mean(errors))


def matching_samples(
    work: str, peers: Sequence[str], subject: Subject, samples: int, runs: int
) -> dict[str, int]:
    """For each peer, our sample count with the error that it has at `samples`.

    A least-squares fit's error falls as 1 / (samples - unknowns). Ours is measured at half the peer's count,
    and again at the count that this predicts; the answer comes from the mean of the two.
    """
    singles = [subject.fresh([index]) for index in range(len(subject.images))]
    calls = [ours(work, single) for single in singles]
    spent = 2 * (subject.labels.max() + 1)  # A pair of samples for each unknown.

    def constant(count: int) -> float:
        error = relative_error(calls, count, runs)
        print(f"{work}: our error is {error:.4f} at {count} samples", flush=True)
        return error * (count - spent)

    found, first = {}, constant(max(samples // 2, 2 * spent))
    for peer in peers:
        goal = relative_error([PEERS[peer](work, single) for single in singles], samples, runs)
        print(f"{work}: {peer}'s error is {goal:.4f} at {samples} samples", flush=True)
        second = constant(round(spent + first / goal))
        found[peer] = round(spent + (first + second) / 2 / goal)
    return found
