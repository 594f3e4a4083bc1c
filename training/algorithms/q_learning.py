"""What the learners of action values share: their settings, their exploration and their loss."""

from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from agents.networks import NetworkAgent
from agents.networks.base import MASKED
from training.algorithms.batched import BatchedLearner, BatchSettings
from training.learning.config import Config
from training.learning.distributed import Group
from training.rollouts import METRICS
from training.rollouts.trajectories import Minibatch
from training.rollouts.turns import Turn
from training.settings.sections import Share, Weight
from uno_env.core.structs import Array
from uno_env.inputs.checks import Real


class QSettings(BatchSettings):
    epsilon: Share = 0.2
    """The chance of a uniformly random move at the start."""
    final_epsilon: Share = 0.02
    """That chance at the end."""
    q_lambda: Share = 1
    """1 learns from whole returns, which is Deep Monte Carlo, and 0 is one-step Q-learning."""
    discount: Share = 1
    """The discount for each of a seat's decisions."""
    gap: Real = Field(default=0.05, gt=0)
    """The difference in value that one unit of the network's logits stands for."""
    play_bonus: Weight = 0.03
    """Playing a card is chosen over drawing or passing, unless its value is lower by more than this."""


class QLearner(BatchedLearner):
    Settings = QSettings
    fixed_settings: ClassVar[tuple[str, ...]] = (*BatchedLearner.fixed_settings, "gap")
    rate_for_a_million, gentle = 0.005, 0.005
    """A policy's logits are no values, so fitting them as such spoils it far sooner than PPO would."""
    metrics: ClassVar[dict[str, str]] = {
        "loss/q": "The mean squared error of the chosen moves' values.",
        "epsilon": "The chance of a random move in the last update.",
        "learning_rate": "The learning rate in the last update.",
        **METRICS,
    }

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        self.plays = torch.tensor(policy.game.play_actions)
        self.plays_on_device = self.plays.to(self.device)

    def schedule(self) -> dict[str, float]:
        """`epsilon` and `learning_rate`, as they now stand."""
        settings, progress = self.settings, self.progress
        return {
            "epsilon": settings.epsilon + progress * (settings.final_epsilon - settings.epsilon),
            "learning_rate": self.rate,
        }

    def epsilon_greedy(self, q: NetworkAgent, turn: Turn) -> dict[str, Array]:
        """The `action`, the `best` legal move, and that one's `value`."""
        outputs = q.evaluate(turn.inputs, turn.mask)
        values = self.action_values(*map(torch.from_numpy, (*outputs, turn.mask))).numpy()
        best = np.where(turn.mask, outputs[0], MASKED).argmax(axis=1)
        explores = self.rng.random(len(best)) < self.schedule()["epsilon"]
        action = np.where(explores, turn.sample(np.zeros_like(values))["action"], best)
        return {"action": action, "best": best, "value": values[np.arange(len(best)), best]}

    def action_values(self, logits: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        """Q in the duelling form (Wang et al., 2016), so that a policy's network serves as it is.

        Its logits are the advantages, `play_bonus` included, and its value is that of ε-greedy play. With any
        other baseline, an error in the value would leak into the logits of the moves that are explored.
        """
        settings, epsilon = self.settings, self.schedule()["epsilon"]
        plays = self.plays if logits.is_cpu else self.plays_on_device
        worths = torch.where(mask, settings.gap * logits - settings.play_bonus * plays, 0)
        best = worths.gather(1, torch.where(mask, logits, MASKED).argmax(dim=1, keepdim=True))
        mean = worths.sum(dim=1, keepdim=True) / mask.sum(dim=1, keepdim=True)
        return value.reshape(-1, 1) + worths - (1 - epsilon) * best - epsilon * mean

    def q_loss(self, q: NetworkAgent, batch: Minibatch) -> Tensor:
        logits, value = q.forward(batch.inputs, batch.mask)
        values = self.action_values(logits, value, batch.mask)
        return (values.gather(1, batch.action[:, None])[:, 0] - batch.target).square().mean()

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        usual = QSettings()
        epsilon = usual.final_epsilon if config.network.weights else usual.epsilon
        return super().defaults(config, given) | {"epsilon": epsilon}
