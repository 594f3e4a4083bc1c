"""Variants of the PPO learner that the comparison tries."""

from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

import uno_env
from agents.networks import NetworkAgent, Symmetric
from training.learning.config import Config
from training.learning.distributed import Group
from training.learning.distributions import MaskedCategorical
from training.learning.ppo.learner import PPOLearner
from training.learning.ppo.loss import Decisions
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


class _Peeking(PPOLearner):
    """Keeps some fields of the full-information vector for each decision, as `hidden`."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group, fields: tuple[str, ...]) -> None:
        super().__init__(config, policy, group)
        whole, rollouts = config.load_game().state_layout, self.rollouts
        self.layout = Layout(whole[name] for name in fields if name in whole)
        columns = np.concatenate([np.arange(whole.size)[whole[name].slice] for name in self.layout])
        rollouts.buffer["hidden"] = np.zeros((len(rollouts.buffer["action"]), len(columns)), np.uint8)

        def on_decision(batch: uno_env.Batch, rows: Array, new: dict[str, Array]) -> None:
            new["hidden"][:] = batch.full_state(rows).take(columns, axis=1)
            self.decided(new)

        rollouts.on_decision = on_decision

    def decided(self, new: dict[str, Array]) -> None:
        pass

    def train_too(self, module: nn.Module) -> None:
        self.parameters += list(module.parameters())
        self.optimizer = torch.optim.Adam(self.parameters, eps=1e-5, fused=True)


def symmetric_shape(game: uno_env.Game, layout: Layout) -> Any:
    """What `Symmetric` reads of a game, with other fields for its input."""
    names = ("color_actions", "action_count", "play_actions")
    return SimpleNamespace(layout=layout, **{name: getattr(game, name) for name in names})


class AllHandsCritic(_Peeking):
    """A second network sees every hand and corrects the policy's own value. Advantages use their sum."""

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group, CRITIC_FIELDS)
        torch.manual_seed(config.seed)
        self.critic = Symmetric(symmetric_shape(config.load_game(), self.layout), width=64)
        self.train_too(self.critic)

    def decided(self, new: dict[str, Array]) -> None:
        count = len(new["value"])
        padded = np.arange(count + -count % 64) % count
        with torch.no_grad():
            correction = self.critic(*(torch.from_numpy(new[name][padded]) for name in ("hidden", "mask")))[1]
        new["value"] += correction[:count].numpy()

    def further_loss(self, batch: Decisions, policy: MaskedCategorical, value: Tensor) -> Tensor:
        with self.autocast():
            correction = self.critic(batch.hidden, batch.mask)[1]
        error = value.detach() + correction - batch.target
        return self.config.ppo.value_weight * error.square().mean()


class GuessingHead(_Peeking):
    """A further head reads each colour's features, and guesses which of its faces the next seat holds."""

    weight = 0.02

    def __init__(self, config: Config, policy: NetworkAgent, group: Group) -> None:
        super().__init__(config, policy, group, ("hands",))
        torch.manual_seed(config.seed)
        color_head: Any = self.policy.network.color_head
        self.head = nn.Linear(color_head.in_features, self.layout["hands"].shape[-1])
        self.features: list[Tensor] = []
        color_head.register_forward_pre_hook(lambda _, inputs: setattr(self, "features", inputs))
        self.train_too(self.head)

    def further_loss(self, batch: Decisions, policy: MaskedCategorical, value: Tensor) -> Tensor:
        held = self.layout["hands"].read(batch.hidden)[:, 1] > 0
        with self.autocast():
            guess = self.head(self.features[0]).float()
        total = nn.functional.binary_cross_entropy_with_logits(guess, held.float(), reduction="sum")
        return self.weight * total / len(held)


class LightGuessingHead(GuessingHead):
    weight = 0.002
