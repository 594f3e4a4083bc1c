"""Masked PPO (Schulman et al., 2017), with one policy for all seats."""

import copy
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor

from agents.networks import NetworkAgent
from training.algorithms.batched import BatchedLearner
from training.algorithms.extra_loss import ExtraLoss
from training.learning import defaults, hardware
from training.learning.base import follow, new_optimizer, set_rate
from training.learning.config import PPO, Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.measures import mean_metrics
from training.learning.policies import new_policy
from training.rollouts import METRICS
from training.rollouts.shaping import training_game
from training.rollouts.trajectories import Minibatch, Trajectories
from training.rollouts.turns import fields_by_name
from uno_env.inputs.checks import InputError, within

LOGGED = {
    "policy": "loss/policy",
    "value": "loss/value",
    "entropy": "policy/entropy",
    "kl": "policy/kl",
    "clipped": "policy/clipped",
}

FASTEST_RATE = 0.008
"""Of the defaults. Above it, a short run with its small minibatches collapses now and then."""


class Loss(NamedTuple):
    """Means over a minibatch. The last two only describe the step."""

    policy: Tensor
    value: Tensor
    entropy: Tensor
    kl: Tensor
    clipped: Tensor


def ppo_loss(policy: MaskedCategorical, value: Tensor, batch: Minibatch, clip: float) -> Loss:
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


class BasePPO(BatchedLearner):
    """What ours and Stable-Baselines3's have in common."""

    section = "ppo"
    fixed_settings: ClassVar[tuple[str, ...]] = ("games", "rollout")
    rate_for_a_million, usual_entropy = 0.012, 0.1
    metrics: ClassVar[dict[str, str]] = {
        "loss/policy": "PPO's clipped loss.",
        "loss/value": "The value's mean squared error.",
        "policy/entropy": "The policy's mean entropy, in nats.",
        "policy/kl": "An estimate of how far the update moved the policy.",
        "policy/clipped": "The share of decisions whose ratio left the clip range.",
        "value/explained": "The share of the returns' variance that the value explains.",
        **METRICS,
        "learning_rate": "The learning rate in the last update.",
    }

    @classmethod
    def settings_of(cls, config: Config) -> PPO:
        if config.learner:
            raise InputError(f"is not for `algorithm: {config.algorithm}`, which reads `ppo`", ("learner",))
        return config.ppo

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        entropy = given.get("entropy", cls.usual_entropy / (10 if config.network.weights else 1))
        usual = super().defaults(config, given)
        return usual | {
            "learning_rate": min(usual["learning_rate"], FASTEST_RATE),
            "warmup": min(config.steps // 10, 10**6),
            "lead_in": defaults.game_length(config),
            "entropy": entropy,
            "final_entropy": defaults.rounded(entropy / 10),
        }


class PPOLearner(BasePPO):
    mixed_precision = True
    fixed_settings = (*BasePPO.fixed_settings, "optimizer", "extra_loss")

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings, network = config.ppo, policy.network
        self.learning = policy.with_network(network, 1, self.seed)
        self.learning.bfloat16 = config.precision == "bfloat16"
        self.slow: NetworkAgent | None = None
        """The moving average of the policy, for `ppo.pull`."""
        if settings.pull:
            self.slow = self.learning.with_network(copy.deepcopy(network).requires_grad_(False), 1, self.seed)
        self.extra = ExtraLoss(settings.extra_loss, policy).to(self.device) if settings.extra_loss else None
        self.optimizer = new_optimizer(settings.optimizer, network, *filter(None, [self.extra]))
        self.rollouts = self.new_rollouts(
            fields=self.extra.fields if self.extra else (),
            stall_moves=settings.stall_moves,
            lead_in=settings.lead_in,
            policy=self.learning,
            pipeline=settings.pipeline,
        )
        self.loss = torch.compile(self._loss, dynamic=False) if settings.compile else self._loss

    def update(self) -> dict[str, float]:
        settings = self.settings
        rate, entropy_weight = settings.annealed(self.steps, self.config.steps)
        set_rate(self.optimizer, rate)
        steps: list[Mapping[str, Any]] = []
        for trajectories in self.rollouts.collect_each():
            explained = self.add_targets(trajectories)
            with hardware.seeded(int(self.rng.integers(2**63)), self.device):  # for a user's dropout
                for _ in range(settings.epochs):
                    steps += [
                        self.learn(batch, entropy_weight) for batch in self.rollouts.minibatches(trajectories)
                    ]
        if self.slow:
            follow(self.slow.network, self.policy.network, settings.pull_rate)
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

    def learn(self, batch: Minibatch, entropy_weight: float) -> Mapping[str, Any]:
        """One gradient step, and its metrics. Nothing here waits for the device."""
        settings = self.settings
        policy, value, loss = self.loss(batch)
        total = loss.policy + settings.value_weight * loss.value - entropy_weight * loss.entropy
        metrics = {LOGGED[name]: term for name, term in loss._asdict().items()}
        if self.slow:
            total = total + settings.pull * policy.divergence_from(self.outputs(self.slow, batch)[0]).mean()
        if self.extra:
            term, its_metrics = self.extra(batch, policy, value)
            total, metrics = total + term, its_metrics | metrics
        self.descend(self.optimizer, total, settings.max_grad_norm)
        return metrics

    def _loss(self, batch: Minibatch) -> tuple[MaskedCategorical, Tensor, Loss]:
        policy, value = self.outputs(self.learning, batch)
        return policy, value, ppo_loss(policy, value, batch, self.settings.clip)

    def outputs(self, agent: NetworkAgent, batch: Minibatch) -> tuple[MaskedCategorical, Tensor]:
        with torch.autocast(self.device.type, torch.bfloat16) if agent.bfloat16 else nullcontext():
            logits, value = agent.forward(batch.inputs, batch.mask)
        return MaskedCategorical(logits, batch.mask), value.float().reshape(-1)

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        """Only the ends of games hold the values' common level in place, and players can put those off.

        Without a discount it can drift above every real reward, and the policy then avoids all ends.
        """
        may_drift = "max_moves" in config.load_game().options and not config.network.weights
        return super().defaults(config, given) | {"discount": 0.99 if may_drift else 1.0}

    @classmethod
    def check(cls, config: Config) -> None:
        super().check(config)
        if config.ppo.pipeline > 1 and config.workers > 1:
            raise InputError("must be 1 with several workers", ("ppo", "pipeline"))
        if config.ppo.extra_loss:
            policy = new_policy(config, fresh=False)
            with within("ppo", "extra_loss"):
                fields_by_name(ExtraLoss(config.ppo.extra_loss, policy).fields, [])

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        stalled_game = training_game(config.load_game(), config.ppo.stall_moves)[0]
        return super().fixed(config) | {"ppo.stall_moves": stalled_game}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        """`ppo.pull` may be new to the run."""
        super().load_state_dict(state | {"slow": state.get("slow") or state["network"]})
