"""Masked PPO, with one policy for all seats."""

import copy
from typing import Any

import numpy as np
import torch
from torch import Tensor

from agents.importing import find
from agents.networks import NetworkAgent
from training.learning import hardware
from training.learning.advantages import OPEN, advantages
from training.learning.checkpoints import optimizer_state, restore_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.opponents import Opponents
from training.learning.policies import training_seed
from training.learning.ppo.base import BasePPO
from training.learning.rollouts import Rollouts
from training.learning.shaping import training_game

LOSS_METRICS = ("loss/policy", "loss/value", "policy/entropy", "policy/kl", "policy/clipped")
SPENT = ("reward", "value", "successor", "observation")
"""The parts of the buffer that only lead to the advantages, so that no minibatch needs them."""


def losses(logits: Tensor, value: Tensor, data: dict[str, Tensor], clip: float) -> Tensor:
    """The LOSS_METRICS, each summed over the decisions."""
    log_policy = torch.where(data["mask"], logits, -1e9).log_softmax(1)
    log_ratio = log_policy.gather(1, data["action"][:, None])[:, 0] - data["log_probability"]
    ratio, advantage = log_ratio.exp(), data["advantage"]
    policy_loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).sum()
    value_loss = (value.reshape(-1) - data["target"]).square().sum()
    entropy = -(log_policy.softmax(1) * log_policy).sum()
    with torch.no_grad():
        kl, clipped = (ratio - 1 - log_ratio).sum(), ((ratio - 1).abs() > clip).sum()
    return torch.stack([policy_loss, value_loss, entropy, kl, clipped])


class PPOLearner(BasePPO):
    """All of a worker's state. `state_dict` is enough to go on exactly."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        self.device = hardware.find_device(config.device)
        self.bfloat16 = hardware.uses_bfloat16(config.precision, self.device)
        self.parameters = [p for p in self.policy.network.to(self.device).parameters() if p.requires_grad]
        self.optimizer = torch.optim.Adam(self.parameters, eps=1e-5, fused=True)
        self.slow = copy.deepcopy(self.policy.network).requires_grad_(False) if config.ppo.pull else None
        """The moving average of the policy, for `ppo.pull`."""

        seed = training_seed(config, self.group.rank)
        self.rng = np.random.default_rng(seed + 1)
        minibatches = config.ppo.rollout // config.ppo.minibatch
        games, size = self.group.share(config.ppo.games), minibatches * self.group.share(config.ppo.minibatch)
        acting = self.policy.with_network(self.policy.network, 1, seed)
        acting.bfloat16 = self.bfloat16
        self.opponents = Opponents(config, acting, games, seed)
        shaping = find(config.shaping) if config.shaping else None
        self.rollouts = Rollouts(acting, self.opponents, games, size, seed, shaping, config.ppo.stall_moves)

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        stalled_game = training_game(config.load_game(), config.ppo.stall_moves)[0]
        return super().fixed(config) | {"ppo.stall_moves": stalled_game}

    def update(self) -> dict[str, float]:
        """Collect one roll-out, and learn from it."""
        settings = self.config.ppo
        rate, entropy_weight = settings.annealed(min(self.steps / self.config.steps, 1))
        self.optimizer.param_groups[0]["lr"] = rate

        buffer, new = self.rollouts.collect()
        usable = np.flatnonzero(buffer["successor"] != OPEN)
        advantage = advantages(
            buffer["reward"], buffer["value"], buffer["successor"], settings.discount, settings.gae_lambda
        )
        target = advantage + buffer["value"]
        own = [len(usable), new, self.rollouts.games_ended, self.rollouts.games_truncated]
        for values in (advantage[usable], target[usable]):
            own += [values.sum(dtype=np.float64), np.square(values).sum(dtype=np.float64)]
        count, new, ended, truncated, *sums = self.group.sum(torch.tensor(own, dtype=torch.float64)).tolist()
        mean, square, target_mean, target_square = (total / count for total in sums)
        variance, target_variance = max(square - mean**2, 0), target_square - target_mean**2

        arrays = {name: array for name, array in buffer.items() if name not in SPENT}
        arrays |= {"advantage": (advantage - mean) / (variance**0.5 + 1e-8), "target": target}
        data = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}
        minibatches = settings.rollout // settings.minibatch
        totals = torch.zeros(len(LOSS_METRICS), device=self.device)
        self.policy.network.train()
        with hardware.seeded(int(self.rng.integers(2**63)), self.device):  # for a user's dropout
            for _ in range(settings.epochs):
                # Minibatches keep one size, so the few decisions beyond the last are left out.
                order = self.rng.permutation(usable)[: minibatches * self.group.share(settings.minibatch)]
                for rows in torch.from_numpy(order).to(self.device).tensor_split(minibatches):
                    minibatch = {name: tensor.index_select(0, rows) for name, tensor in data.items()}
                    totals += self.backpropagate(minibatch, settings.minibatch, entropy_weight)
                    self.descend()
        self.policy.network.eval()
        if self.slow is not None:
            for slow, fast in zip(self.slow.parameters(), self.policy.network.parameters(), strict=True):
                slow.lerp_(fast.detach(), settings.pull_rate)

        self.steps += int(new)
        self.opponents.refresh(self.steps)
        means = (self.group.sum(totals) / (minibatches * settings.minibatch * settings.epochs)).tolist()
        return {
            **dict(zip(LOSS_METRICS, means, strict=True)),
            "value/explained": 1 - variance / max(target_variance, 1e-12),
            "games/ended": ended,
            "games/truncated": truncated,
            "learning_rate": rate,
        }

    def backpropagate(self, minibatch: dict[str, Tensor], count: float, entropy_weight: float) -> Tensor:
        """Leave the gradient of the mean loss over `count` decisions, of which this worker has some."""
        with self.autocast():
            logits, value = self.policy.network(minibatch["inputs"], minibatch["mask"])
        sums = losses(logits.float(), value.float(), minibatch, self.config.ppo.clip)
        loss = sums[0] + self.config.ppo.value_weight * sums[1] - entropy_weight * sums[2]
        self.optimizer.zero_grad()
        ((loss + self.further_loss(minibatch, logits, value)) / count).backward()
        self.group.sum_gradients(self.parameters)
        return sums.detach()

    def descend(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters, self.config.ppo.max_grad_norm)
        self.optimizer.step()

    def further_loss(self, minibatch: dict[str, Tensor], logits: Tensor, value: Tensor) -> Tensor | float:
        """The KL penalty towards the moving average, summed over the decisions."""
        if self.slow is None:
            return 0.0
        with self.autocast():
            slow = self.slow(minibatch["inputs"], minibatch["mask"])[0]
        ours, theirs = (torch.where(minibatch["mask"], one.float(), -1e9) for one in (logits, slow))
        return self.config.ppo.pull * (ours.softmax(1) * (ours.log_softmax(1) - theirs.log_softmax(1))).sum()

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bfloat16)

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self.policy.network.state_dict(),
            "slow": {} if self.slow is None else self.slow.state_dict(),
            "optimizer": optimizer_state(self.optimizer),
            "rng": self.rng.bit_generator.state,
            "opponents": self.opponents.state_dict(),
            "rollouts": self.rollouts.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps, self.rng.bit_generator.state = state["steps"], state["rng"]
        self.policy.network.load_state_dict(state["network"])
        if self.slow is not None:
            self.slow.load_state_dict(state.get("slow") or state["network"])
        restore_optimizer(self.optimizer, state["optimizer"])
        self.opponents.load_state_dict(state["opponents"])
        self.rollouts.load_state_dict(state["rollouts"])
