"""Neural fictitious self-play (Heinrich and Silver, 2016).

A best response is learnt by Q-learning, and the policy that is saved imitates all the responses so far.
"""

from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor

from agents.networks import NetworkAgent
from agents.networks.transfers import to_device
from training.algorithms.q_learning import QLearner, QSettings
from training.learning.base import new_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.measures import mean_metrics
from training.rollouts.trajectories import Trajectories
from training.rollouts.turns import Turn
from training.settings.sections import Positive, Share, Weight
from uno_env.core.structs import Array

LEAD_IN = 64


class NFSPSettings(QSettings):
    q_lambda: Share = 0.8
    """The λ of Watkins's Q(λ) for the best response. 0 is the paper's one-step Q-learning."""
    play_bonus: Weight = 0
    """As for `dmc`. Above 0, the response is no longer quite a best one."""
    anticipation: Share = 0.5
    """The paper's η: the chance that a seat plays a game with the best response, and not the average."""
    reservoir: Positive = 200_000
    """How many of the best responses' decisions are kept, shared out over the workers."""
    imitation: Positive = 1024
    """Decisions from the reservoir in each gradient step of the average policy."""


class Reservoir:
    """A uniform sample of all the rows that it was ever offered: Vitter's algorithm R."""

    def __init__(self, capacity: int, rng: np.random.Generator) -> None:
        self.capacity, self.rng, self.offered = capacity, rng, 0
        self.arrays: dict[str, Array] = {}

    def __len__(self) -> int:
        return min(self.offered, self.capacity)

    def offer(self, rows: dict[str, Array]) -> None:
        numbers = self.offered + np.arange(len(rows["action"]))
        places = np.where(numbers < self.capacity, numbers, self.rng.integers(numbers + 1))
        self._write(
            places[places < self.capacity], {name: new[places < self.capacity] for name, new in rows.items()}
        )
        self.offered += len(numbers)

    def sample(self, count: int) -> dict[str, Array]:
        places = self.rng.integers(len(self), size=count)
        return {name: array.take(places, axis=0) for name, array in self.arrays.items()}

    def state_dict(self) -> dict[str, Any]:
        return {
            "offered": self.offered,
            "rows": {name: array[: len(self)] for name, array in self.arrays.items()},
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.offered = state["offered"]
        self._write(np.arange(len(self)), state["rows"])

    def _write(self, places: Array, rows: dict[str, Array]) -> None:
        for name, new in rows.items():
            if name not in self.arrays:
                self.arrays[name] = np.zeros((self.capacity, *new.shape[1:]), new.dtype)
            self.arrays[name][places] = new


class FictitiousSelfPlay(QLearner):
    Settings = NFSPSettings
    temperature = 1  # the average policy is a mixed strategy
    fixed_settings = (*QLearner.fixed_settings, "reservoir")
    metrics: ClassVar[dict[str, str]] = QLearner.metrics | {
        "loss/average": "The average policy's cross-entropy on the best responses' moves.",
    }

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings = self.settings
        self.response = self.copy_of_policy(temperature=0)
        self.response_optimizer = new_optimizer(settings.optimizer, self.response.network)
        self.average_optimizer = new_optimizer(settings.optimizer, policy.network)
        self.reservoir = Reservoir(max(group.share(settings.reservoir), 1), self.rng)
        self.rollouts = self.new_rollouts(decide=self.decide, lead_in=LEAD_IN)

    def decide(self, turn: Turn) -> dict[str, Array]:
        """A seat keeps to the best response, or to the average policy, for a whole game."""
        responds = turn.previous("responds", self.rng.random(len(turn.view)) < self.settings.anticipation)
        response = self.epsilon_greedy(self.response, turn)
        logits = np.zeros(turn.mask.shape, np.float32)
        if not responds.all():
            logits[~responds] = self.policy.evaluate(turn.inputs[~responds], turn.mask[~responds])[0]
        action = np.where(responds, response["action"], turn.sample(logits)["action"])
        return response | {"action": action, "responds": responds}

    def update(self) -> dict[str, float]:
        schedule, steps = self.schedule(), []
        self.response.network.eval()
        trajectories = self.rollouts.collect()
        self.response.network.train()
        trajectories["target"] = self.targets(trajectories)
        self.remember(trajectories)
        for batch in self.rollouts.minibatches(trajectories):
            losses = {"loss/q": self.q_loss(self.response, batch), "loss/average": self.average_loss()}
            self.gradient_step(self.response_optimizer, losses["loss/q"], schedule["learning_rate"])
            self.gradient_step(self.average_optimizer, losses["loss/average"], schedule["learning_rate"])
            steps.append(losses)
        return mean_metrics(steps) | schedule | self.rollouts.metrics

    def targets(self, trajectories: Trajectories) -> Array:
        """Watkins's Q(λ): a return stops short at the first move that the best response would not make."""
        traces = self.settings.q_lambda * (trajectories["action"] == trajectories["best"])
        return trajectories["value"] + trajectories.advantages(self.settings.discount, traces)

    def remember(self, trajectories: Trajectories) -> None:
        """The reservoir gets each response's own choice, without its exploration."""
        rows = trajectories.ready[trajectories["responds"][trajectories.ready]]
        fields = {"inputs": "inputs", "mask": "mask", "action": "best"}
        self.reservoir.offer({name: trajectories[source][rows] for name, source in fields.items()})

    def average_loss(self) -> Tensor:
        if not len(self.reservoir):
            return torch.zeros((), requires_grad=True)
        kept = self.reservoir.sample(max(self.group.share(self.settings.imitation), 1))
        inputs, mask, action = to_device([kept["inputs"], kept["mask"], kept["action"]], self.device)
        logits, _ = self.policy.forward(inputs, mask)
        return -MaskedCategorical(logits, mask).log_probability(action).mean()
