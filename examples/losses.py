"""Further terms of PPO's loss, which see the hidden cards in training.

python -m training.train classic_ppo --set ppo.extra_loss=examples/losses.py:AllHandsCritic

`GuessingHead` reads a layer of `network.kind: symmetric`.
"""

from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import uno_env
from agents.networks import NetworkAgent, Symmetric
from training.learning.config import PPO
from training.learning.distributions import MaskedCategorical
from training.rollouts.trajectories import Minibatch
from training.rollouts.turns import Field, Turn
from uno_env.core.structs import Array
from uno_env.games.layout import Layout

CRITIC_FIELDS = (
    "hand_sizes",
    "color",
    "top_rank",
    "asked",
    "bluffed",
    "dark",
    "hands",
    "hands_wilds",
    "hand_backs",
    "hand_backs_wilds",
)


class _Peeking(nn.Module):
    """Asks for some fields of the full-information vector at each decision, as `hidden`."""

    def __init__(self, game: uno_env.Game, names: tuple[str, ...]) -> None:
        super().__init__()
        whole = game.state_layout
        self.layout = Layout(whole[name] for name in names if name in whole)
        columns = np.concatenate([np.arange(whole.size)[whole[name].slice] for name in self.layout])
        self.fields: dict[str, Field] = {"hidden": lambda turn: turn.full_state.take(columns, axis=1)}


def symmetric_shape(game: uno_env.Game, layout: Layout) -> Any:
    """What `Symmetric` reads of a game, with other fields for its input."""
    names = ("color_actions", "action_count", "play_actions")
    return SimpleNamespace(layout=layout, **{name: getattr(game, name) for name in names})


class AllHandsCritic(_Peeking):
    """A second network sees every hand and corrects the policy's own value. Advantages use their sum."""

    weight = PPO().value_weight

    def __init__(self, agent: NetworkAgent) -> None:
        super().__init__(agent.game, CRITIC_FIELDS)
        self.critic = Symmetric(symmetric_shape(agent.game, self.layout), width=64)
        self.fields["value"] = self.corrected_value

    def corrected_value(self, turn: Turn) -> Array:
        correction = self.critic(torch.from_numpy(turn.fields["hidden"]), torch.from_numpy(turn.mask))[1]
        return turn.fields["value"] + correction.numpy()

    def forward(self, batch: Minibatch, policy: MaskedCategorical, value: Tensor) -> Tensor:
        error = value.detach() + self.critic(batch.hidden, batch.mask)[1] - batch.target
        return self.weight * error.square().mean()


class GuessingHead(_Peeking):
    """A further head reads each colour's features, and guesses which of its faces the next seat holds."""

    weight = 0.02

    def __init__(self, agent: NetworkAgent) -> None:
        super().__init__(agent.game, ("hands",))
        color_head: Any = agent.network.color_head
        self.head = nn.Linear(color_head.in_features, self.layout["hands"].shape[-1])
        self.features: list[Tensor] = []
        color_head.register_forward_pre_hook(lambda _, inputs: setattr(self, "features", inputs))

    def forward(self, batch: Minibatch, policy: MaskedCategorical, value: Tensor) -> Tensor:
        held = self.layout["hands"].read(batch.hidden)[:, 1] > 0
        guess = self.head(self.features[0].float())
        total = nn.functional.binary_cross_entropy_with_logits(guess, held.float(), reduction="sum")
        return self.weight * total / len(held)


class LightGuessingHead(GuessingHead):
    weight = 0.002
