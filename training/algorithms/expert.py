"""Expert iteration (Anthony et al., 2017): the policy learns what a short search on top of itself finds.

At a share of its decisions, each of its likeliest moves is played out a few decisions further in a copy of
the real game. Its logits are estimates of the moves' values, and move towards what the play-outs gave.
"""

from typing import ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor

from agents.networks import NetworkAgent
from agents.networks.transfers import to_device
from agents.search.values import LONGEST_ROLLOUT, move_values
from training.algorithms.batched import BatchedLearner, BatchSettings
from training.learning import defaults
from training.learning.base import follow, new_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.measures import mean_metrics
from training.rollouts import METRICS, Rollouts
from training.rollouts.trajectories import Minibatch
from training.rollouts.turns import Turn
from training.settings.sections import Positive, Weight
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, Real, Whole

LEARNT = ("inputs", "mask", "tried", "weights", "goals", "target")
LOSS_SCALE = 20
"""Differences in value are small, and gradients should stay well above the optimiser's epsilon."""
FOLLOWING = 0.02
"""At each gradient step, the policy moves this far towards the weights that learn."""
LEAST_CHANCE, LARGE_HAND = 0.1, 10
"""Of being searched; and the mean size of the hands at which `impatience` has doubled."""
LEAST_WEIGHT = 0.02
"""A move that would count for less is not tried."""


class ExpertSettings(BatchSettings):
    epochs: Positive = Field(default=4, le=1000)
    """Passes over a roll-out's searched decisions, which cost far more than a pass."""
    moves: Whole = Field(default=4, ge=2, le=8)
    """The most moves that are tried at a decision."""
    horizon: Whole = Field(default=4, ge=0, le=LONGEST_ROLLOUT)
    """The decisions of a play-out, as for `search`."""
    focus: Real = Field(default=4, gt=0)
    """A decision is searched with the chance (`focus` / the smallest hand's size)²."""
    gap: Real = Field(default=0.006, gt=0)
    """The difference in value that one unit of the logits stands for."""
    step: Real = Field(default=0.2, gt=0, le=1)
    """How far a play-out moves the estimate of its move's value."""
    impatience: Weight = 0.001
    """The chance that a play-out counts as lost, for all. It grows with the cube of the hands' size."""
    value_weight: Weight = 0.2
    """The weight of the value's squared error."""


class ExpertIteration(BatchedLearner):
    Settings = ExpertSettings
    rate_for_a_million, gentle, rollout_share = 0.012, 0.2, 8
    metrics: ClassVar[dict[str, str]] = {
        "loss/moves": "The weighted squared error of the differences between the tried moves' values.",
        "loss/value": "The value's mean squared error.",
        "value/mean": "The mean value of the searched decisions.",
        "searched": "The share of the decisions that were searched.",
        **METRICS,
    }

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings, lead_in = self.settings, defaults.game_length(config)
        self.student = self.copy_of_policy(temperature=1)
        self.optimizer = new_optimizer(settings.optimizer, self.student.network)
        # `update` cuts its own minibatches, so the roll-out need not be a whole number of them.
        self.rollouts = Rollouts(self, settings.games, settings.rollout, decide=self.decide, lead_in=lead_in)

    def decide(self, turn: Turn) -> dict[str, Array]:
        settings, view = self.settings, turn.view
        logits, _ = turn.policy.evaluate(turn.inputs, turn.mask)
        tried = np.argsort(-logits, axis=1)[:, : settings.moves]
        behind = np.take_along_axis(logits, tried, 1) - logits.max(1, keepdims=True)
        sizes = view.game.layout["hand_sizes"].read(view.observation).astype(np.float32)
        chances = np.maximum((settings.focus / sizes.min(1).clip(1)) ** 2, LEAST_CHANCE)
        is_searched = self.rng.random(len(view)) < chances
        weights = np.exp(settings.step * behind) * is_searched[:, None]
        weights[weights < LEAST_WEIGHT] = 0
        values, (games, places) = np.zeros_like(weights), weights.nonzero()
        if len(games):
            worlds, rows = turn.copies(games), np.arange(len(games))[:, None]
            player = turn.policy.with_network(turn.policy.network, self.policy.temperature, self.seed)
            found = move_values(worlds, rows, tried[games, places], player, horizon=settings.horizon)
            values[games, places] = found[:, 0]
        hazard = (settings.impatience * (1 + (sizes.mean(1) / LARGE_HAND) ** 3)).clip(max=1)
        return {
            "action": turn.sample(logits)["action"],
            "tried": tried,
            "weights": weights,
            "goals": behind + settings.step * (values / settings.gap - behind),
            "target": values[:, 0] - hazard * (1 + values[:, 0]),
        }

    def update(self) -> dict[str, float]:
        settings, played, steps = self.settings, self.rollouts.collect(), []
        searched = played.ready[played["weights"][played.ready].any(1)]
        count = settings.rollout // settings.minibatch
        rows = np.resize(searched, max(len(searched), count))  # every worker makes `count` steps
        for _ in range(settings.epochs):
            for part in np.array_split(self.rng.permutation(rows), count):
                fields = to_device([played[name][part] for name in LEARNT], self.device)
                steps.append(self.learn(Minibatch(**dict(zip(LEARNT, fields, strict=True)))))
        return mean_metrics(steps) | self.rollouts.metrics | {"searched": len(searched) / len(played.ready)}

    def learn(self, batch: Minibatch) -> dict[str, Tensor]:
        settings, weights = self.settings, batch.weights
        logits, value = self.student.forward(batch.inputs, batch.mask)
        errors = (logits.gather(1, batch.tried) - batch.goals) * settings.gap / settings.step
        errors = torch.where(weights > 0, errors, 0)
        errors = errors - (weights * errors).sum(1, keepdim=True) / weights.sum(1, keepdim=True).clamp(min=1)
        misfit, error = (weights * errors.square()).sum(1).mean(), (value - batch.target).square().mean()
        self.gradient_step(self.optimizer, LOSS_SCALE * (misfit + settings.value_weight * error), self.rate)
        follow(self.policy.network, self.student.network, FOLLOWING)
        return {"loss/moves": misfit, "loss/value": error, "value/mean": value.mean()}

    @classmethod
    def check(cls, config: Config) -> None:
        super().check(config)
        if (game := config.load_game()).guess_actions:
            raise InputError(
                f"finds no mixed strategy, which {game.name} needs; try `league`", ("algorithm",)
            )
