"""Mapping a function over many images on a few threads. Decoders and filters release the GIL."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from heatcheck.terminal import progress

A = TypeVar("A")
B = TypeVar("B")


def each(
    function: Callable[[A], B], items: Sequence[A], threads: int, what: str, unit: str = "image"
) -> Iterator[B]:
    """Results in order. Only a few are ever waiting, so memory does not grow with the number of items."""
    waiting: deque[Future[B]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in progress(items, what, unit=unit):
            waiting.append(pool.submit(function, item))
            if len(waiting) > 2 * threads:
                yield waiting.popleft().result()
        for future in waiting:
            yield future.result()
