"""The workers that train one policy. This is the team of one; `workers.py` has the larger ones."""

import torch


class Team:
    rank, size = 0, 1

    def sum(self, tensor: torch.Tensor) -> torch.Tensor:
        """The sum of every worker's tensor. The argument may be overwritten."""
        return tensor

    def share(self, total: int) -> int:
        """This worker's part of `total` things."""
        return (total + self.size - 1 - self.rank) // self.size

    def sum_gradients(self, parameters: list[torch.nn.Parameter]) -> None:
        pass
