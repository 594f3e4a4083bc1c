"""Where jobs run: in this process, in local ones, or on a Ray cluster."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from agents.names import Spec
from training.jobs.pools import LocalPool, Pool, ThisProcess
from training.jobs.ray_pool import RayPool


def open_pool(workers: int, address: str | None, specs: Iterable[Spec]) -> Pool:
    """The files of `specs` travel to a cluster."""
    if address:
        return RayPool(address, specs)
    return LocalPool(workers) if workers > 1 else ThisProcess()


@contextmanager
def torch_threads(threads: int) -> Iterator[None]:
    """Torch's threads, for a while. Work that has not loaded torch is spared its import."""
    with ExitStack() as afterwards:
        if torch := sys.modules.get("torch"):
            afterwards.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(threads)
        yield
