"""The workers that train one policy together, and what they work out together."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch

from training.learning.checkpoints import pack, unpack
from training.learning.links import Link, Pipes
from uno_env.core.structs import Array


class Moments(NamedTuple):
    mean: float
    variance: float


class Group:
    def __init__(self, rank: int = 0, size: int = 1, link: Link | None = None) -> None:
        self.rank, self.size, self._link = rank, size, link or Pipes({})

    def share(self, total: int) -> int:
        """This worker's part of `total` things."""
        return (total + self.size - 1 - self.rank) // self.size

    def sums(self, numbers: Mapping[str, float]) -> dict[str, float]:
        totals = self._link.sum(np.array(list(numbers.values()), np.float64))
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
        own = torch.cat([tensor.reshape(-1) for tensor in tensors])
        total = torch.from_numpy(self._link.sum(own.numpy(force=True))).to(own)
        parts = total.split([tensor.numel() for tensor in tensors])
        return [part.view_as(tensor) for part, tensor in zip(parts, tensors, strict=True)]

    def order(self, command: int = 0) -> int:
        """The leader's command, on every worker."""
        return int(self._link.sum(np.array([command]))[0])

    def send(self, state: Any, rank: int) -> None:
        self._link.send(pack(state), rank)

    def receive(self, rank: int) -> Any:
        return unpack(self._link.receive(rank))[0]

    def close(self) -> None:
        self._link.close()
