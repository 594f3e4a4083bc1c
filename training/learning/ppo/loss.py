"""PPO's loss, as in Schulman et al. (2017)."""

from typing import NamedTuple

import torch
from torch import Tensor

from training.learning.distributions import MaskedCategorical
from training.learning.trajectories import Decisions


class Loss(NamedTuple):
    """Means over a minibatch. The last two only describe the step."""

    policy: Tensor
    value: Tensor
    entropy: Tensor
    kl: Tensor
    clipped: Tensor


def ppo_loss(policy: MaskedCategorical, value: Tensor, batch: Decisions, clip: float) -> Loss:
    log_ratio = policy.log_probability(batch.action) - batch.log_probability
    ratio = log_ratio.exp()
    clipped = ratio.clamp(1 - clip, 1 + clip)
    return Loss(
        policy=-torch.minimum(ratio * batch.advantage, clipped * batch.advantage).mean(),
        value=(value - batch.target).square().mean(),
        entropy=policy.entropy().mean(),
        kl=(ratio - 1 - log_ratio).mean(),
        clipped=(clipped != ratio).float().mean(),
    )
