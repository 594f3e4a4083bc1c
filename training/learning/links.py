"""How the workers of a run reach each other: by pipes on one machine, or under a launcher by Gloo.

Gloo's own threads must win a core from the workers for every sum, and a pipe needs no thread.
"""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from multiprocessing.connection import wait
from typing import IO, Protocol

import numpy as np
import torch
import torch.distributed as dist

from uno_env.core.structs import Array
from uno_env.inputs.files import ResourceError

PATIENCE = timedelta(days=7)
"""A laptop may sleep in the middle of a step. A worker that dies is noticed at once, by its socket."""
POLLING = 0.05
"""A worker polls for a sum this many seconds before it sleeps. An idle core can take milliseconds to wake."""
PIPE_BYTES = 2**19
"""Room for a gradient of `cards`, so that its writer never sleeps."""
LEADER, HEADER_BYTES = 0, 8


class Link(Protocol):
    def sum(self, values: Array) -> Array:
        """Of every worker's values, which may be overwritten."""

    def send(self, data: bytes, rank: int) -> None: ...

    def receive(self, rank: int) -> bytes: ...

    def close(self) -> None: ...


class Pipes:
    """The leader has a stream from and one to each other worker, by rank. Those have only the leader's."""

    def __init__(self, streams: Mapping[int, tuple[IO[bytes], IO[bytes]]]) -> None:
        self._streams = streams

    def sum(self, values: Array) -> Array:
        if LEADER in self._streams:
            self.send(values.tobytes(), LEADER)
            values[:] = np.frombuffer(self.receive(LEADER), values.dtype)
            return values
        for rank in self._streams:
            values += np.frombuffer(self.receive(rank), values.dtype)
        for rank in self._streams:
            self.send(values.tobytes(), rank)
        return values

    def send(self, data: bytes, rank: int) -> None:
        stream = self._streams[rank][1]
        with _lost_worker():
            stream.writelines([len(data).to_bytes(HEADER_BYTES), data])
            stream.flush()

    def receive(self, rank: int) -> bytes:
        source = self._streams[rank][0].fileno()
        _poll(lambda: bool(wait([source], 0)))
        return _read(source, int.from_bytes(_read(source, HEADER_BYTES)))

    def close(self) -> None:
        """The streams end with their processes."""


class Gloo:
    """The workers meet as their launcher has arranged."""

    def __init__(self) -> None:
        dist.init_process_group("gloo", timeout=PATIENCE)

    def sum(self, values: Array) -> Array:
        with _lost_worker():
            work = dist.all_reduce(torch.from_numpy(values), async_op=True)
            _poll(work.is_completed)
            work.wait()
        return values

    def send(self, data: bytes, rank: int) -> None:
        with _lost_worker():
            dist.send(torch.tensor([len(data)]), rank)
            dist.send(torch.frombuffer(bytearray(data), dtype=torch.uint8), rank)

    def receive(self, rank: int) -> bytes:
        size = torch.tensor([0])
        with _lost_worker():
            dist.recv(size, rank)
            data = torch.empty(int(size), dtype=torch.uint8)
            dist.recv(data, rank)
        return data.numpy().tobytes()

    def close(self) -> None:
        dist.destroy_process_group()


def _poll(is_done: Callable[[], bool]) -> None:
    """Windows can neither poll a pipe nor give way, so it sleeps at once."""
    deadline = time.perf_counter() + POLLING
    while os.name == "posix" and not is_done() and time.perf_counter() < deadline:
        os.sched_yield()


def _read(source: int, size: int) -> bytes:
    """Unbuffered, since polling cannot see into a buffer."""
    parts = []
    with _lost_worker():
        while size:
            if not (part := os.read(source, min(size, PIPE_BYTES))):
                raise BrokenPipeError
            parts.append(part)
            size -= len(part)
    return b"".join(parts)


@contextmanager
def _lost_worker() -> Iterator[None]:
    try:
        yield
    except (RuntimeError, OSError) as error:
        raise ResourceError("a worker of this run has stopped") from error
