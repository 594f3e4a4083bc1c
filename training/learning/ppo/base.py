"""What our PPO and Stable-Baselines3's have in common, as entries in the table of learners."""

from typing import Any, ClassVar

from training.learning.base import Learner
from training.learning.config import Config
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
        "games/ended": "Games that ended in the last roll-out.",
        "games/truncated": "Those of them that were stopped for their length.",
        "learning_rate": "The learning rate in the last update.",
    }
    buffer_copies = 1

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
        game, ppo, network = config.load_game(), config.ppo, config.network
        row = (game.layout.size + 5 * game.action_count + 64) * cls.buffer_copies
        activations = 16 * (game.layout.size + game.action_count + network.width * (network.depth + 3))
        return {
            ("ppo", "games"): ppo.games * (3 * game.dtype.itemsize + game.players * row + activations / 2),
            ("ppo", "rollout"): ppo.rollout * row,
            ("ppo", "minibatch"): ppo.minibatch * activations,
        }
