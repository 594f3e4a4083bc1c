"""Magnetic mirror descent (Sokota et al., 2023: arXiv 2206.05825), with a moving magnet.

At every decision of a roll-out that π_t has played, the next policy climbs

    E_{a ~ π} q_t(a)  +  α H(π)  -  β KL(π, ρ)  -  KL(π, π_t) / η

The entropy is the paper's uniform magnet, and ρ its magnet that trails the policy. They damp the cycles of
self-play. Sampling keeps the iterates astir all the same, so the saved policy is an average of them.
"""

from typing import Any, ClassVar

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from agents.networks import NetworkAgent
from agents.networks.dense import linear, stack
from agents.networks.transfers import to_device
from agents.sampling import softmax
from training.algorithms.batched import BatchedLearner, BatchSettings
from training.learning import defaults
from training.learning.base import follow, new_optimizer
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.measures import mean_metrics
from training.rollouts import METRICS
from training.rollouts.trajectories import Minibatch, Trajectories
from training.rollouts.turns import Turn
from training.settings.sections import Share, Weight
from uno_env import View
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, team_count
from uno_env.inputs.checks import Real, Whole

FINAL_RATE, WARMUP = 0.1, 0.02
"""The learning rate ends at this share of itself, and first rises over this share of the run."""
RECENCY = 5
"""In the average, an iterate counts as this power of its number."""
SHORT_GAME, PENALTIES = 12, ("alpha", "final_alpha", "beta")
"""The fields' defaults suit so many decisions. In a longer game each matters less, as must the penalties."""
MAGNET_LIVES, FASTEST_SLOW_MAGNET = 50, 0.08
"""A slow magnet forgets itself so many times in a run, if its rate may. A faster one lets iterates stray."""


class MMDSettings(BatchSettings):
    learning_rate: Real = Field(default=0.006, gt=0)
    """The optimiser's rate at the start. It falls to a tenth by the middle of the run, and stays there."""
    alpha: Real = Field(default=0.05, gt=0)
    """α, the weight of the entropy at the start, in units of reward."""
    final_alpha: Real = Field(default=0.007, gt=0)
    """Its weight from the middle of the run on. The exploitability cannot fall far below this."""
    guess_alpha: Weight = 0
    """It is added to α at Your Call's calls. Near 50 : 50, they are harder for an opponent to steer."""
    beta: Weight = 0.5
    """β, the weight of the KL divergence from the moving magnet."""
    magnet_rate: Share = 0.15
    """How far that magnet moves towards the policy at each update."""
    eta: Real = Field(default=2, gt=0)
    """η, the step size of mirror descent."""
    q_lambda: Share = 0.8
    """The λ of the returns, which are Expected SARSA's."""
    critic: Whole = Field(default=64, ge=0, le=8192)
    """The width of a critic that sees the hidden cards, or 0 for none."""
    value_weight: Weight = 0.5
    """The weight of the squared error of the policy's own value."""


class Critic(nn.Module):
    """From the full state: by how much each move's value differs from what the policy's own value expects."""

    def __init__(self, state_size: int, width: int, actions: int) -> None:
        super().__init__()
        self.state_size = state_size
        self.layers = nn.Sequential(stack([state_size, width, width]), linear(width, actions + 1, gain=0.01))

    def forward(self, state: Tensor, probabilities: Tensor) -> Tensor:
        gains, mean = self.layers(state).split([probabilities.shape[1], 1], 1)
        return mean + gains - (probabilities * gains).sum(1, keepdim=True)


class MagneticMirrorDescent(BatchedLearner):
    Settings = MMDSettings
    temperature = 1  # an equilibrium is a mixed strategy
    rate_for_a_million, rollout_share = 0.01, 0.5
    fixed_settings: ClassVar[tuple[str, ...]] = (*BatchedLearner.fixed_settings, "critic")
    metrics: ClassVar[dict[str, str]] = {
        "loss/policy": "The objective, negated.",
        "loss/value": "The mean squared error of the policy's own value.",
        "loss/critic": "The critic's, if there is one.",
        "policy/entropy": "The newest iterate's mean entropy, in nats.",
        "alpha": "α in the last update.",
        "learning_rate": "The learning rate in the last update.",
        **METRICS,
    }

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group)
        settings = self.settings
        self.actor = self.copy_of_policy(temperature=1)
        self.magnet = self.copy_of_policy(temperature=1)
        self.optimizer = new_optimizer(settings.optimizer, self.actor.network)
        if settings.critic:
            state_size = max(game.state_layout.size for game in config.games_to_check())
            self.critic = Critic(state_size, settings.critic, policy.game.action_count).to(self.device)
            self.critic_optimizer = new_optimizer(settings.optimizer, self.critic)
        lead_in = defaults.game_length(config)
        self.rollouts = self.new_rollouts(decide=self.decide, lead_in=lead_in, policy=self.actor)

    def update(self) -> dict[str, float]:
        settings, settled, steps = self.settings, min(2 * self.progress, 1), []
        alpha = settings.alpha * (settings.final_alpha / settings.alpha) ** settled
        warmth = min((self.steps + settings.rollout) / (WARMUP * self.config.steps), 1)
        rate = settings.learning_rate * FINAL_RATE**settled * warmth
        played = self.rollouts.collect()
        without_luck = played | {"reward": played["reward"] - played["luck"]}
        played["surprise"] = Trajectories(without_luck).advantages(1, settings.q_lambda)
        # If the policy's own value leaned on the critic's corrections, it would add them up, and diverge.
        alone = Trajectories(without_luck | {"value": played["own_value"]})
        played["own_target"] = played["own_value"] + alone.advantages(1, settings.q_lambda)
        for batch in self.rollouts.minibatches(played):
            steps.append(self.improve(batch, alpha, rate))
            if settings.critic:
                steps.append(self.fit_critic(batch, rate))
        follow(self.magnet.network, self.actor.network, settings.magnet_rate)
        iterates = max(self.steps / settings.rollout, 1)
        follow(self.policy.network, self.actor.network, (RECENCY + 1) / (RECENCY + iterates))
        return mean_metrics(steps) | self.rollouts.metrics | {"alpha": alpha, "learning_rate": rate}

    def improve(self, batch: Minibatch, alpha: float, rate: float) -> dict[str, Tensor]:
        logits, value = self.actor.forward(batch.inputs, batch.mask)
        policy = MaskedCategorical(logits, batch.mask)
        objective = self.objective(policy, batch, alpha).mean()
        error = (value.reshape(-1) - batch.own_target).square().mean()
        self.gradient_step(self.optimizer, self.settings.value_weight * error - objective, rate)
        return {"loss/policy": -objective, "loss/value": error, "policy/entropy": policy.entropy().mean()}

    def objective(self, policy: MaskedCategorical, batch: Minibatch, alpha: float) -> Tensor:
        last = MaskedCategorical(batch.logits, batch.mask)
        with torch.no_grad():
            magnet = MaskedCategorical(self.magnet.forward(batch.inputs, batch.mask)[0], batch.mask)
        # What followed the move made, over its probability, takes the critic's bias out of the estimate.
        made = batch.action[:, None]
        q = batch.gains.scatter_add(1, made, batch.surprise[:, None] / last.probabilities.gather(1, made))
        return (
            (policy.probabilities * q).sum(1)
            + (alpha + self.settings.guess_alpha * batch.is_guess) * policy.entropy()
            - self.settings.beta * policy.divergence_from(magnet)
            - policy.divergence_from(last) / self.settings.eta
        )

    def fit_critic(self, batch: Minibatch, rate: float) -> dict[str, Tensor]:
        probabilities, made = MaskedCategorical(batch.logits, batch.mask).probabilities, batch.action[:, None]
        q = batch.own_value + self.critic(batch.full_state, probabilities).gather(1, made)[:, 0]
        error = (q - batch.value - batch.gains.gather(1, made)[:, 0] - batch.surprise).square().mean()
        self.gradient_step(self.critic_optimizer, error, rate)
        return {"loss/critic": error}

    def decide(self, turn: Turn) -> dict[str, Array]:
        """A move's gain is its value less the mean. The drawn move's is luck, which returns leave out."""
        logits, own_value = turn.policy.evaluate(turn.inputs, turn.mask)
        action, probabilities = turn.sample(logits)["action"], softmax(logits, turn.mask)
        fields = {"action": action, "logits": logits, "own_value": own_value}
        fields["is_guess"] = turn.mask[:, list(turn.view.game.guess_actions or [])].sum(1) > 0
        corrections = np.zeros_like(logits)
        if self.settings.critic:
            state = turn.full_state * turn.view.game.state_layout.scale
            state = fields["full_state"] = np.pad(
                state, [(0, 0), (0, self.critic.state_size - state.shape[1])]
            )
            corrections = self.critic(*to_device([state, probabilities], self.device)).numpy(force=True)
        mean = (probabilities * corrections).sum(1)
        gains = corrections - mean[:, None]
        luck = gains[np.arange(len(action)), action]
        turn.add_to_previous("luck", luck[:, None] * _shares_of_the_others(turn.view))
        return fields | {"value": own_value + mean, "gains": gains, "luck": luck}

    @classmethod
    def defaults(cls, config: Config, given: dict[str, Any]) -> dict[str, Any]:
        usual, share = MMDSettings(), min(SHORT_GAME / defaults.game_length(config), 1)
        weights = {key: defaults.rounded(getattr(usual, key) * share) for key in PENALTIES}
        sizes = super().defaults(config, given)
        own = {"eta": defaults.rounded(usual.eta / share), "critic": 0, "magnet_rate": usual.magnet_rate}
        # Only in a short Your Call is noise the limit, so that a critic and a slow magnet pay.
        if config.load_game().guess_actions is not None and share > 1 / 2:
            magnet_rate = min(MAGNET_LIVES * sizes["rollout"] / config.steps, FASTEST_SLOW_MAGNET)
            own |= {"critic": usual.critic, "magnet_rate": defaults.rounded(magnet_rate)}
        return sizes | weights | own


def _shares_of_the_others(view: View) -> Array:
    """(games, seats): what each other seat gets of a gain of the seat to move, if the rewards sum to 0."""
    shares = np.where(own_seats(view.game, view.seat), 1, -1 / (team_count(view.game) - 1))
    shares[np.arange(len(view)), view.seat] = 0
    return shares
