"""A policy's distribution over the legal moves."""

import torch
from torch import Tensor

from agents.networks.base import MASKED


class MaskedCategorical:
    """Every method gives one number for each row of the logits."""

    def __init__(self, logits: Tensor, action_mask: Tensor) -> None:
        legal = torch.where(action_mask, logits.float(), MASKED)
        self.logs, self.probabilities = legal.log_softmax(1), legal.softmax(1)

    def log_probability(self, action: Tensor) -> Tensor:
        return self.logs.gather(1, action[:, None])[:, 0]

    def entropy(self) -> Tensor:
        return -(self.probabilities * self.logs).sum(1)

    def divergence_from(self, other: "MaskedCategorical") -> Tensor:
        """KL(self ‖ other)."""
        return (self.probabilities * (self.logs - other.logs)).sum(1)
