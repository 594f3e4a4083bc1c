"""Masked PPO, with one policy for all seats."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor

from agents.networks import NetworkAgent
from training.learning import hardware
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.measures import mean_metrics
from training.learning.optimizers import new_optimizer, set_rate
from training.learning.ppo.base import BasePPO
from training.learning.ppo.extra_loss import ExtraLoss
from training.learning.ppo.loss import ppo_loss
from training.learning.rollouts import Rollouts
from training.learning.shaping import training_game
from training.learning.trajectories import Decisions, Trajectories
from training.learning.turns import fields_by_name
from uno_env.inputs.checks import within

LOGGED = {
    "policy": "loss/policy",
    "value": "loss/value",
    "entropy": "policy/entropy",
    "kl": "policy/kl",
    "clipped": "policy/clipped",
}


class PPOLearner(BasePPO):
    data_parallel = True

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings, network = config.ppo, policy.network
        self.learning = policy.with_network(network, 1, self.seed)
        self.learning.bfloat16 = hardware.uses_bfloat16(config.precision, self.device)
        self.slow: NetworkAgent | None = None
        """The moving average of the policy, for `ppo.pull`."""
        if settings.pull:
            self.slow = self.learning.with_network(copy.deepcopy(network).requires_grad_(False), 1, self.seed)
        self.extra = ExtraLoss(settings.extra_loss, policy).to(self.device) if settings.extra_loss else None
        self.optimizer = new_optimizer(settings.optimizer, network, *filter(None, [self.extra]))
        self.rollouts = Rollouts(
            self,
            settings.games,
            settings.rollout,
            settings.minibatch,
            fields=self.extra.fields if self.extra else (),
            stall_moves=settings.stall_moves,
            lead_in=settings.lead_in,
            policy=self.learning,
        )

    def update(self) -> dict[str, float]:
        settings = self.settings
        rate, entropy_weight = settings.annealed(self.steps, self.config.steps)
        set_rate(self.optimizer, rate)
        trajectories = self.rollouts.collect()
        explained = self.add_targets(trajectories)
        with hardware.seeded(int(self.rng.integers(2**63)), self.device):  # for a user's dropout
            steps = [
                self.learn(batch, entropy_weight)
                for _ in range(settings.epochs)
                for batch in self.rollouts.minibatches(trajectories)
            ]
        if self.slow:
            for slow, fast in zip(
                self.slow.network.parameters(), self.policy.network.parameters(), strict=True
            ):
                slow.lerp_(fast.detach(), settings.pull_rate)
        return (
            mean_metrics(steps)
            | self.rollouts.metrics
            | {"value/explained": explained, "learning_rate": rate}
        )

    def add_targets(self, trajectories: Trajectories) -> float:
        """Add `target` and the normalised `advantage`. Returns the value's explained variance."""
        advantages = trajectories.advantages(self.settings.discount, self.settings.gae_lambda)
        trajectories["target"] = advantages + trajectories["value"]
        advantage = self.group.moments(advantages[trajectories.ready])
        target = self.group.moments(trajectories["target"][trajectories.ready])
        trajectories["advantage"] = (advantages - advantage.mean) / (advantage.variance**0.5 + 1e-8)
        return 1 - advantage.variance / max(target.variance, 1e-12)

    def learn(self, batch: Decisions, entropy_weight: float) -> Mapping[str, Any]:
        """One gradient step, and its metrics."""
        settings = self.settings
        policy, value = self.outputs(self.learning, batch)
        loss = ppo_loss(policy, value, batch, settings.clip)
        total = loss.policy + settings.value_weight * loss.value - entropy_weight * loss.entropy
        metrics = {LOGGED[name]: term for name, term in loss._asdict().items()}
        if self.slow:
            total = total + settings.pull * policy.divergence_from(self.outputs(self.slow, batch)[0]).mean()
        if self.extra:
            term, its_metrics = self.extra(batch, policy, value)
            total, metrics = total + term, its_metrics | metrics
        self.descend(self.optimizer, total, settings.max_grad_norm)
        return metrics

    def outputs(self, agent: NetworkAgent, batch: Decisions) -> tuple[MaskedCategorical, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16, enabled=agent.bfloat16):
            logits, value = agent.forward(batch.inputs, batch.mask)
        return MaskedCategorical(logits, batch.mask), value.float().reshape(-1)

    @classmethod
    def check(cls, config: Config) -> None:
        super().check(config)
        if config.ppo.extra_loss:
            policy = cls.new_policy(config, fresh=False)
            with within("ppo", "extra_loss"):
                fields_by_name(ExtraLoss(config.ppo.extra_loss, policy).fields, [])

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        ppo = config.ppo
        stalled_game = training_game(config.load_game(), ppo.stall_moves)[0]
        own = {
            "ppo.stall_moves": stalled_game,
            "ppo.optimizer": ppo.optimizer,
            "ppo.extra_loss": ppo.extra_loss,
        }
        return super().fixed(config) | own

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """`ppo.pull` may be new to the run. Older checkpoints hold the opponents beside the roll-outs."""
        rollouts = {"opponents": state.get("opponents")} | state["rollouts"]
        super().load_state_dict(state | {"slow": state.get("slow") or state["network"], "rollouts": rollouts})
