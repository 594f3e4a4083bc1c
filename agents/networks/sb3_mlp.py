"""The network of Stable-Baselines3's `MlpPolicy`, so that its weights play without that library."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from agents.networks import sparse
from agents.networks.logits import MASKED, PLAY_BIAS
from uno_env import Game
from uno_env.inputs.checks import InputError

ACTIVATIONS = ("Tanh", "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "Sigmoid", "Mish")


class SB3MLP(nn.Module):
    """Separate layers for the policy (`pi`) and the value (`vf`). The tensors have SB3's own names.

    With `scaled`, the observation is first multiplied by the layout's scales.
    """

    scale: Tensor

    def __init__(
        self,
        game: Game,
        pi: Sequence[int],
        vf: Sequence[int],
        activation: str = "ReLU",
        scaled: bool = True,
        input_shape: tuple[int, ...] | None = None,
    ) -> None:
        super().__init__()
        if activation not in ACTIVATIONS:
            raise InputError(f"the activation must be one of {', '.join(ACTIVATIONS)}, not {activation}")
        size = game.layout.size if input_shape is None else math.prod(input_shape)
        scale = torch.tensor(game.layout.scale) if scaled and input_shape is None else torch.ones(size)
        self.register_buffer("scale", scale, persistent=False)

        def stack(widths: Sequence[int]) -> nn.Sequential:
            layers = [(nn.Linear(*pair), getattr(nn, activation)()) for pair in pairwise([size, *widths])]
            return nn.Sequential(*(module for layer in layers for module in layer))

        self.mlp_extractor = nn.ModuleDict({"policy_net": stack(pi), "value_net": stack(vf)})
        self.action_net = nn.Linear([size, *pi][-1], game.action_count)
        self.action_net.bias.data += PLAY_BIAS * torch.tensor(game.play_actions)
        self.value_net = nn.Linear([size, *vf][-1], 1)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        logits = self._run(observation, "policy_net", self.action_net)
        value = self._run(observation, "value_net", self.value_net)
        return torch.where(action_mask, logits.float(), MASKED), value[:, 0].float()

    def _run(self, observation: Tensor, stack: str, head: nn.Linear) -> Tensor:
        layers: list[Any] = [*self.mlp_extractor[stack].children(), head]
        hidden = sparse.linear(observation.flatten(1), self.scale, layers[0])
        for layer in layers[1:]:
            hidden = layer(hidden)
        return hidden
