"""How many of our samples match the error of a peer's."""

import functools
from collections.abc import Sequence

import numpy as np
from contenders import PEERS, Call, ours
from subjects import SUPERPIXELS, Subject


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

    The error falls as 1 / samples, which gives a guess. It is measured there, and raised if it falls short.
    """
    singles = [subject.fresh([index]) for index in range(len(subject.images))]
    our_error = functools.cache(
        functools.partial(relative_error, [ours(work, single) for single in singles], runs=runs)
    )
    found, start = {}, max(samples // 2, 4 * SUPERPIXELS)
    for peer in peers:
        goal = relative_error([PEERS[peer](work, single) for single in singles], samples, runs)
        guess = max(round(start * our_error(start) / goal), 4 * SUPERPIXELS)
        found[peer] = round(guess * max(our_error(guess) / goal, 1))
        print(
            f"{work}: {peer}'s error is {goal:.4f} at {samples}; ours {our_error(guess):.4f} at {guess}",
            flush=True,
        )
    return found
