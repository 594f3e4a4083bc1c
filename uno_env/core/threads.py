"""A thread pool for kernels. Numba's `prange` would change torch's thread count, and kill forked children."""

import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

SMALLEST_SHARE = 64


@functools.cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="uno_env")


def _after_fork() -> None:
    """A forked child has none of its parent's threads, and would wait for them for ever."""
    _pool.cache_clear()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def share_out(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Call `work` on slices that cover `range(count)`, on up to `threads` threads, this one included."""
    shares = min(threads, count // SMALLEST_SHARE)
    if shares <= 1:
        return work(slice(0, count))
    own, *others = (slice(*ends) for ends in pairwise(count * i // shares for i in range(shares + 1)))
    pending = [_pool(threads - 1).submit(work, share) for share in others]
    try:
        work(own)
    finally:
        for future in pending:
            future.result()
    return None
