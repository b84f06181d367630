"""A model of how Warp's Linux build partitions BSR triplets, and an input that defeats it.

That sort is a median-of-three introsort. Random input never uses up its depth budget, so the order that its
heap-sort fallback gives to equal entries shows only on input built for the purpose.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from generator.registry import Rng

Less: TypeAlias = Callable[[int, int], bool]

LONGEST_UNPARTITIONED = 16


def median_position(order: list[int], start: int, end: int, less: Less) -> int:
    """Return the position of the pivot for `order[start:end]`."""
    a, b, c = start + 1, (start + end) // 2, end - 1
    low, high = (a, b) if less(order[a], order[b]) else (b, a)
    if less(order[high], order[c]):
        return high
    return c if less(order[low], order[c]) else low


def partition(order: list[int], start: int, end: int, less: Less) -> int:
    """Partition `order[start:end]` in place, and return where its second part begins."""
    chosen = median_position(order, start, end, less)
    order[start], order[chosen] = order[chosen], order[start]
    pivot, left, right = order[start], start + 1, end - 1
    while True:
        while less(order[left], pivot):
            left += 1
        while less(pivot, order[right]):
            right -= 1
        if left >= right:
            return left
        order[left], order[right] = order[right], order[left]
        left, right = left + 1, right - 1


def heap_sorted_ranges(n: int, less: Less) -> list[list[int]]:
    """Partition the entries 0 to n - 1, and return those of each range that runs out of budget."""
    order, exhausted = list(range(n)), []
    pending = [(0, n, 2 * (n.bit_length() - 1))]
    while pending:
        start, end, budget = pending.pop()
        if end - start <= LONGEST_UNPARTITIONED:
            continue
        if budget == 0:
            exhausted.append(order[start:end])
        else:
            cut = partition(order, start, end, less)
            pending += [(start, cut, budget - 1), (cut, end, budget - 1)]
    return exhausted


def adversarial_keys(rng: Rng, n: int, limit: int) -> NDArray[Any]:
    """Return n keys below `limit` that are heap-sorted in a range with many repeats."""
    decided: dict[int, int] = {}

    # Keys are decided as late and as low as possible, so every pivot is among the least of its range.
    def less(i: int, j: int) -> bool:
        if i not in decided and j not in decided:
            decided[i] = len(decided)
        return decided.get(i, n) < decided.get(j, n)

    heap_sorted_ranges(n, less)
    # The rest were never compared with each other, so any higher keys lead to the same partitions.
    keys = rng.integers(len(decided), limit, n)
    keys[list(decided)] = list(decided.values())

    ranges = heap_sorted_ranges(n, lambda i, j: bool(keys[i] < keys[j]))
    if not any(2 * np.unique(keys[entries]).size < len(entries) for entries in ranges):
        raise ValueError("no range of repeated keys reaches the heap sort")
    return keys
