"""Steps games in a process of its own, on whichever `uno_env` comes first on its path.

It reads the name of a workload from each line, does a little of it, and prints the moves a second.
"""

import functools
import sys

from benchmarks.engine_workloads import WORKLOADS
from benchmarks.timing import Work, rate

SECONDS = 0.02


@functools.cache
def _workload(name: str) -> Work:
    return WORKLOADS[name]()


if __name__ == "__main__":
    for line in sys.stdin:
        print(rate(_workload(line.strip()), SECONDS), flush=True)
