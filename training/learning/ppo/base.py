"""What our PPO and Stable-Baselines3's have in common, as entries in the table of learners."""

from typing import Any, ClassVar

from training.learning import rollouts
from training.learning.base import Learner
from training.learning.config import Config
from training.learning.ppo.settings import PPO
from uno_env.inputs.checks import InputError, Place


class BasePPO(Learner):
    section = "ppo"
    metrics: ClassVar[dict[str, str]] = {
        "loss/policy": "PPO's clipped loss.",
        "loss/value": "The value's mean squared error.",
        "policy/entropy": "The policy's mean entropy, in nats.",
        "policy/kl": "An estimate of how far the update moved the policy.",
        "policy/clipped": "The share of decisions whose ratio left the clip range.",
        "value/explained": "The share of the returns' variance that the value explains.",
        **rollouts.METRICS,
        "learning_rate": "The learning rate in the last update.",
    }
    buffer_copies = 1

    @classmethod
    def settings_of(cls, config: Config) -> PPO:
        if config.learner:
            raise InputError(f"is not for `algorithm: {config.algorithm}`, which reads `ppo`", ("learner",))
        return config.ppo

    @classmethod
    def check(cls, config: Config) -> None:
        if config.ppo.minibatch > config.ppo.rollout:
            raise InputError(f"is more than ppo.rollout ({config.ppo.rollout})", ("ppo", "minibatch"))
        if config.workers > min(config.ppo.games, config.ppo.minibatch):
            raise InputError("is more than ppo.games or ppo.minibatch", ("workers",))

    @classmethod
    def fixed(cls, config: Config) -> dict[str, Any]:
        return {"ppo.games": config.ppo.games, "ppo.rollout": config.ppo.rollout}

    @classmethod
    def memory(cls, config: Config) -> dict[Place, float]:
        ppo = config.ppo
        return rollouts.memory(config, "ppo", ppo.games, cls.buffer_copies * ppo.rollout, ppo.minibatch)
