"""The workers that train one policy together, and how they talk over torch.distributed."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch
import torch.distributed as dist

from training.learning.checkpoints import pack, unpack
from uno_env.core.structs import Array
from uno_env.inputs.files import ResourceError

PATIENCE = timedelta(days=7)
"""A laptop may sleep in the middle of a step. A worker that dies is noticed at once, by its socket."""
POLLING = 0.05
"""A worker polls for a sum this many seconds before it sleeps. An idle core can take milliseconds to wake."""
_give_way = getattr(os, "sched_yield", lambda: time.sleep(0))


def loopback_interfaces() -> list[str]:
    """Gloo takes an interface's name, and each system has its own for this one."""
    return [
        name for name, its in psutil.net_if_addrs().items() if any(one.address == "127.0.0.1" for one in its)
    ]


class Moments(NamedTuple):
    mean: float
    variance: float


class Group:
    def __init__(self, rank: int = 0, size: int = 1, meeting_file: str | None = None) -> None:
        """Several workers meet through `meeting_file`, or without one as their launcher has arranged."""
        self.rank, self.size = rank, size
        if size == 1:
            return
        if meeting_file is None:
            dist.init_process_group("gloo", timeout=PATIENCE)
            return
        names = loopback_interfaces()
        chosen = names and "GLOO_SOCKET_IFNAME" not in os.environ
        os.environ.update({"GLOO_SOCKET_IFNAME": names[0]} if chosen else {})
        try:
            store = dist.FileStore(meeting_file, size)
            dist.init_process_group("gloo", store=store, rank=rank, world_size=size, timeout=PATIENCE)
        finally:
            if chosen:
                del os.environ["GLOO_SOCKET_IFNAME"]

    def share(self, total: int) -> int:
        """This worker's part of `total` things."""
        return (total + self.size - 1 - self.rank) // self.size

    def sum(self, tensor: torch.Tensor) -> torch.Tensor:
        """The sum of every worker's tensor. The argument may be overwritten."""
        if self.size == 1:
            return tensor
        total = tensor.cpu()
        with _lost_worker():
            _await(dist.all_reduce(total, async_op=True))
        return total.to(tensor.device)

    def sums(self, numbers: Mapping[str, float]) -> dict[str, float]:
        totals = self.sum(torch.tensor(list(numbers.values()), dtype=torch.float64))
        return dict(zip(numbers, totals.tolist(), strict=True))

    def means(self, numbers: Mapping[str, float]) -> dict[str, float]:
        return {name: total / self.size for name, total in self.sums(numbers).items()}

    def moments(self, values: Array) -> Moments:
        """Of all the workers' values together."""
        own = {"values": values.sum(dtype=np.float64), "squares": np.square(values).sum(dtype=np.float64)}
        sums = self.sums(own | {"count": len(values)})
        mean = sums["values"] / sums["count"]
        return Moments(mean, max(sums["squares"] / sums["count"] - mean**2, 0))

    def sum_gradients(self, parameters: list[torch.nn.Parameter]) -> None:
        if self.size == 1:
            return
        totals = self._sum_each([torch.zeros_like(p) if p.grad is None else p.grad for p in parameters])
        for parameter, total in zip(parameters, totals, strict=True):
            # A fused optimiser needs a gradient laid out as its weight.
            parameter.grad = total if parameter.is_contiguous() else torch.empty_like(parameter).copy_(total)

    def follow_leader(self, parameters: list[torch.nn.Parameter]) -> None:
        """Take worker 0's weights. Other processors round differently, so the copies could drift apart."""
        if self.size > 1:
            leaders = self._sum_each([p.detach() * (self.rank == 0) for p in parameters])
            for parameter, weights in zip(parameters, leaders, strict=True):
                parameter.data.copy_(weights)

    def _sum_each(self, tensors: list[torch.Tensor]) -> list[torch.Tensor]:
        """They travel as one message."""
        total = self.sum(torch.cat([tensor.reshape(-1) for tensor in tensors]))
        parts = total.split([tensor.numel() for tensor in tensors])
        return [part.view_as(tensor) for part, tensor in zip(parts, tensors, strict=True)]

    def order(self, command: int = 0) -> int:
        """The leader's command, on every worker."""
        return int(self.sum(torch.tensor([command])))

    def send(self, state: Any, rank: int) -> None:
        data = torch.frombuffer(bytearray(pack(state)), dtype=torch.uint8)
        with _lost_worker():
            dist.send(torch.tensor([len(data)]), rank)
            dist.send(data, rank)

    def receive(self, rank: int) -> Any:
        size = torch.tensor([0])
        with _lost_worker():
            dist.recv(size, rank)
            data = torch.empty(int(size), dtype=torch.uint8)
            dist.recv(data, rank)
        return unpack(data.numpy().tobytes())[0]


def _await(work: Any) -> None:
    deadline = time.perf_counter() + POLLING
    while not work.is_completed() and time.perf_counter() < deadline:
        _give_way()
    work.wait()


@contextmanager
def _lost_worker() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ResourceError("a worker of this run has stopped") from error
