"""Steps games in a process of its own, on whichever `uno_env` comes first on its path.

It reads the name of a workload from each line, does a little of it, and prints the moves and their seconds.
"""

import functools
import sys
import time

from benchmarks.engine_workloads import WORKLOADS, Work

SECONDS = 0.02


@functools.cache
def _workload(name: str) -> Work:
    return WORKLOADS[name]()


if __name__ == "__main__":
    for line in sys.stdin:
        work = _workload(line.strip())
        moves, started = 0, time.perf_counter()
        while (seconds := time.perf_counter() - started) < SECONDS:
            moves += work()
        print(moves, seconds, flush=True)
