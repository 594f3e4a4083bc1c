"""Masked PPO, with one policy for all seats."""

import copy
from collections.abc import Callable
from functools import partial
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks import NetworkAgent
from training.learning import hardware
from training.learning.advantages import OPEN, advantages
from training.learning.checkpoints import optimizer_state, restore_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.opponents import Opponents
from training.learning.policies import training_seed
from training.learning.ppo.base import BasePPO
from training.learning.ppo.loss import Decisions, Loss, ppo_loss
from training.learning.rollouts import Rollouts
from training.learning.rooms import Rooms
from training.learning.shaping import training_game
from training.learning.soap import Soap
from uno_env.core.structs import Array

LOGGED = {
    "policy": "loss/policy",
    "value": "loss/value",
    "entropy": "policy/entropy",
    "kl": "policy/kl",
    "clipped": "policy/clipped",
}
OPTIMIZERS: dict[str, Callable[[list[nn.Parameter]], torch.optim.Optimizer]] = {
    "adam": partial(torch.optim.Adam, eps=1e-5, fused=True),
    "soap": Soap,
}
SPENT = ("reward", "value", "successor", "observation")
"""The parts of the buffer that only lead to the advantages, so that no minibatch needs them."""


class PPOLearner(BasePPO):
    """All of a worker's state. `state_dict` is enough to go on exactly."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings, network, seed = config.ppo, policy.network, training_seed(config, group.rank)
        self.settings, self.rng = settings, np.random.default_rng(seed + 1)
        self.device = hardware.find_device(config.device)
        self.parameters = [p for p in network.to(self.device).parameters() if p.requires_grad]
        self.optimizer = OPTIMIZERS[settings.optimizer](self.parameters)

        self.learning = policy.with_network(network, 1, seed)
        self.learning.bfloat16 = hardware.uses_bfloat16(config.precision, self.device)
        self.slow: NetworkAgent | None = None
        """The moving average of the policy, for `ppo.pull`."""
        if settings.pull:
            self.slow = self.learning.with_network(copy.deepcopy(network).requires_grad_(False), 1, seed)

        self.minibatches, self.minibatch = (
            settings.rollout // settings.minibatch,
            group.share(settings.minibatch),
        )
        tables = max(group.share(settings.games) // Rooms.count_for(config), 1)
        self.opponents = Opponents(config, self.learning, tables, seed)
        size = self.minibatches * self.minibatch
        self.rollouts = Rollouts(config, self.learning, self.opponents, size, seed, settings.stall_moves)

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        stalled_game = training_game(config.load_game(), config.ppo.stall_moves)[0]
        return super().fixed(config) | {
            "ppo.stall_moves": stalled_game,
            "ppo.optimizer": config.ppo.optimizer,
        }

    def update(self) -> dict[str, float]:
        if not self.steps:
            self.rollouts.lead_in(self.settings.lead_in)
        decisions, new = self.collect()
        metrics, rollouts = self.learn(decisions), self.rollouts
        counts = self.group.sums(
            {"steps": new, "games/ended": rollouts.games_ended, "games/truncated": rollouts.games_truncated}
        )
        self.steps += int(counts.pop("steps"))
        self.opponents.refresh(self.steps)
        return metrics | counts

    def collect(self) -> tuple[dict[str, Array], int]:
        """A roll-out's decisions with their advantages, and how many decisions it took."""
        (buffer, new), settings = self.rollouts.collect(), self.settings
        advantage = advantages(
            buffer["reward"], buffer["value"], buffer["successor"], settings.discount, settings.gae_lambda
        )
        arrays = {name: array for name, array in buffer.items() if name not in SPENT}
        arrays |= {"advantage": advantage, "target": advantage + buffer["value"]}
        usable = np.flatnonzero(buffer["successor"] != OPEN)
        return {name: array.take(usable, axis=0) for name, array in arrays.items()}, new

    def learn(self, decisions: dict[str, Array]) -> dict[str, float]:
        settings = self.settings
        rate, entropy_weight = settings.annealed(self.steps, self.config.steps)
        self.optimizer.param_groups[0]["lr"] = rate
        advantage, target = (
            self.group.moments(decisions["advantage"]),
            self.group.moments(decisions["target"]),
        )
        normalised = (decisions["advantage"] - advantage.mean) / (advantage.variance**0.5 + 1e-8)
        arrays = decisions | {"advantage": normalised}
        data = {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

        losses = []
        self.policy.network.train()
        with hardware.seeded(int(self.rng.integers(2**63)), self.device):  # for a user's dropout
            for _ in range(settings.epochs):
                # Minibatches keep one size, so the few decisions beyond the last are left out.
                order = self.rng.permutation(len(normalised))[: self.minibatches * self.minibatch]
                for rows in torch.from_numpy(order).to(self.device).tensor_split(self.minibatches):
                    batch = Decisions(**{name: tensor.index_select(0, rows) for name, tensor in data.items()})
                    losses.append(self.backpropagate(batch, entropy_weight))
                    self.descend()
        self.policy.network.eval()
        self.group.follow_leader(self.parameters)
        if self.slow:
            for slow, fast in zip(
                self.slow.network.parameters(), self.policy.network.parameters(), strict=True
            ):
                slow.lerp_(fast.detach(), settings.pull_rate)

        share = self.minibatch / settings.minibatch
        means = {
            metric: share * fmean(getattr(loss, term).item() for loss in losses)
            for term, metric in LOGGED.items()
        }
        explained = 1 - advantage.variance / max(target.variance, 1e-12)
        return self.group.sums(means) | {"value/explained": explained, "learning_rate": rate}

    def backpropagate(self, batch: Decisions, entropy_weight: float) -> Loss:
        """Leave the gradient of the mean loss over a minibatch, of which this worker has `batch`."""
        with self.autocast():
            logits, value = self.learning.forward(batch.inputs, batch.mask)
        policy, value = MaskedCategorical(logits, batch.mask), value.float().reshape(-1)
        loss = ppo_loss(policy, value, batch, self.settings.clip)
        total = loss.policy + self.settings.value_weight * loss.value - entropy_weight * loss.entropy
        total = total + self.further_loss(batch, policy, value)
        self.optimizer.zero_grad()
        (total * (len(value) / self.settings.minibatch)).backward()
        self.group.sum_gradients(self.parameters)
        return Loss(*(term.detach() for term in loss))

    def descend(self) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters, self.settings.max_grad_norm)
        self.optimizer.step()

    def further_loss(self, batch: Decisions, policy: MaskedCategorical, value: Tensor) -> Tensor | float:
        """The KL penalty towards the moving average."""
        if self.slow is None:
            return 0.0
        with self.autocast():
            logits, _ = self.slow.forward(batch.inputs, batch.mask)
        return self.settings.pull * policy.divergence_from(MaskedCategorical(logits, batch.mask)).mean()

    def autocast(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.learning.bfloat16)

    def state_dict(self) -> dict[str, Any]:
        return {
            "steps": self.steps,
            "network": self.policy.network.state_dict(),
            "slow": self.slow.network.state_dict() if self.slow else {},
            "optimizer": optimizer_state(self.optimizer),
            "rng": self.rng.bit_generator.state,
            "opponents": self.opponents.state_dict(),
            "rollouts": self.rollouts.state_dict(),
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.steps, self.rng.bit_generator.state = state["steps"], state["rng"]
        self.policy.network.load_state_dict(state["network"])
        if self.slow:
            self.slow.network.load_state_dict(state.get("slow") or state["network"])
        restore_optimizer(self.optimizer, state["optimizer"])
        self.opponents.load_state_dict(state["opponents"])
        self.rollouts.load_state_dict(state["rollouts"])
