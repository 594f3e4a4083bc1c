"""Times several kinds of work in turns, which spreads the machine's moods over all alike."""

import time
from collections.abc import Callable, Mapping

Work = Callable[[], int]
"""It does a little of something, and returns how much: the moves, unless its name says otherwise."""


def rate(work: Work, at_least_seconds: float) -> float:
    done, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < at_least_seconds:
        done += work()
    return done / seconds


def rates_in_turns(works: Mapping[str, Work], rounds: int, seconds: float = 0.25) -> dict[str, list[float]]:
    """Each one's rate in each round, after one more round that warms them up."""
    found = [[rate(work, seconds) for work in works.values()] for _ in range(rounds + 1)][1:]
    return dict(zip(works, map(list, zip(*found, strict=True)), strict=True))
