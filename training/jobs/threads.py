"""Torch's threads, for a while."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Work that has not loaded torch is spared its import."""
    with ExitStack() as afterwards:
        if torch := sys.modules.get("torch"):
            afterwards.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield
