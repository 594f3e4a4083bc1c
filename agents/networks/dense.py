"""The networks that read the observation itself: `(observation, action_mask)` -> `(logits, value)`.

Shapes are (B, D) uint8 and (B, A) bool, to (B, A) and (B,) float32. Illegal moves get `MASKED` as logit.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents.networks.base import MASKED, PLAY_BIAS, Network
from uno_env import Game
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError

LARGEST_INPUT = 8.0
"""Scaled inputs stop here, so that a rare count cannot swamp the rest."""
ACTIVATIONS = ("Tanh", "ReLU", "LeakyReLU", "ELU", "GELU", "SiLU", "Sigmoid", "Mish")


def linear(inputs: int, outputs: int, gain: float = 2**0.5, bias: bool = True) -> nn.Linear:
    layer = nn.Linear(inputs, outputs, bias=bias)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


def stack(sizes: list[int]) -> nn.Sequential:
    layers = [(linear(inputs, outputs), nn.ReLU(inplace=True)) for inputs, outputs in pairwise(sizes)]
    return nn.Sequential(*(module for layer in layers for module in layer))


def _scaled(raw: Tensor, scale: Tensor, layer: nn.Linear) -> Tensor:
    """`layer(raw * scale)`, for inputs of any dtype. The scales go into the weights, not over the batch."""
    if raw.shape[-1] != len(scale):
        raise InputError(f"this network takes observations of size {len(scale)}, not {raw.shape[-1]}")
    return nn.functional.linear(raw.to(layer.weight.dtype), layer.weight * scale, layer.bias)


class _Input(nn.Module):
    """A first layer on raw bytes."""

    scale: Tensor

    def __init__(self, scale: Array, outputs: int) -> None:
        super().__init__()
        self.linear = linear(len(scale), outputs)
        self.register_buffer("scale", torch.tensor(scale, dtype=torch.float32), persistent=False)

    def forward(self, raw: Tensor) -> Tensor:
        return _scaled(raw, self.scale, self.linear)


def _limits(game: Game) -> Tensor:
    return torch.tensor(np.minimum(np.ceil(LARGEST_INPUT / game.layout.scale), 255).astype(np.uint8))


class MLP(nn.Module):
    """`depth` hidden layers of `width`, shared by the policy and the value."""

    limits: Tensor

    def __init__(
        self, game: Game, width: int = 128, depth: int = 2, input_shape: tuple[int, ...] | None = None
    ) -> None:
        """`input_shape` is that of an encoder's output, which is taken as it comes."""
        super().__init__()
        self.encoded = input_shape is not None
        self.register_buffer("limits", _limits(game), persistent=False)
        self.first = _Input(game.layout.scale if input_shape is None else np.ones(input_shape).ravel(), width)
        self.body = stack([width] * depth)
        self.head = linear(width, game.action_count + 1, gain=0.01)
        self.head.bias.data[:-1] = PLAY_BIAS * torch.tensor(game.play_actions)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        raw = observation.flatten(1) if self.encoded else torch.minimum(observation, self.limits)
        out = self.head(self.body(self.first(raw).relu_())).float()
        return torch.where(action_mask, out[:, :-1], MASKED), out[:, -1]


class Symmetric(nn.Module):
    """Treats all colours alike, so that what it learns about one holds for the others.

    One encoder of `width / 2` reads each colour's slice of the observation and mask. Their sum and the
    colourless fields make a context, through `depth` layers of `width`. One head reads each colour's code
    beside the context, and gives that colour's logits.
    """

    limits: Tensor
    order: Tensor
    action_order: Tensor

    def __init__(self, game: Game, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        if game.color_actions is None:
            raise InputError(f"{game.name} has no colours, so it needs `kind: lines`")
        layout, color_actions = game.layout, game.color_actions
        self.colors, per_color = color_actions.shape
        slices = [
            np.moveaxis(field.read(np.arange(layout.size)), field.color_axis, 0).reshape(self.colors, -1)
            for field in layout.values()
            if field.color_axis is not None
        ]
        colored = np.concatenate([*slices, layout.size + color_actions], axis=1)
        plain = np.setdiff1d(np.arange(layout.size + game.action_count), colored)
        plain_actions = np.setdiff1d(np.arange(game.action_count), color_actions)
        scale = np.concatenate([layout.scale, np.ones(game.action_count)])
        action_order = np.argsort(np.concatenate([color_actions.ravel(), plain_actions]))
        self.colored_size = colored.size
        self.register_buffer("limits", _limits(game), persistent=False)
        self.register_buffer(
            "order", torch.tensor(np.concatenate([colored.ravel(), plain])), persistent=False
        )
        self.register_buffer("action_order", torch.tensor(action_order), persistent=False)

        narrow = max(width // 2, 1)
        self.color_input = _Input(scale[colored[0]], narrow)
        self.plain_input = _Input(scale[plain], width)
        self.pooled = linear(narrow, width, gain=0.5, bias=False)
        self.context = stack([width] * depth)
        self.color_own = linear(narrow, narrow, gain=1)
        self.color_context = linear(width, narrow, gain=1, bias=False)
        self.color_head = linear(narrow, per_color, gain=0.01)
        self.color_head.bias.data[:] = PLAY_BIAS * torch.tensor(game.play_actions[color_actions[0]])
        self.plain_head = linear(width, len(plain_actions) + 1, gain=0.01)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        count = observation.shape[0]  # a trace would take `len` for a constant
        raw = torch.minimum(observation, self.limits)
        raw = torch.cat([raw, action_mask.to(raw.dtype)], dim=1)
        raw = raw.gather(1, self.order.expand(count, -1))
        codes = self.color_input(raw[:, : self.colored_size].unflatten(1, (self.colors, -1))).relu_()
        context = self.plain_input(raw[:, self.colored_size :]) + self.pooled(codes.sum(1))
        context = self.context(context.relu_())
        colored = self.color_head((self.color_own(codes) + self.color_context(context)[:, None]).relu_())
        plain = self.plain_head(context)
        logits = torch.cat([colored.flatten(1), plain[:, :-1]], dim=1)
        logits = logits.gather(1, self.action_order.expand(count, -1)).float()
        return torch.where(action_mask, logits, MASKED), plain[:, -1].float()


class SB3MLP(nn.Module):
    """Stable-Baselines3's `MlpPolicy`, so that its weights play without that library.

    It has separate layers for the policy (`pi`) and the value (`vf`), under SB3's names. With `scaled`, the
    observation is first multiplied by the layout's scales.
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
        hidden = _scaled(observation.flatten(1), self.scale, layers[0])
        for layer in layers[1:]:
            hidden = layer(hidden)
        return hidden


class MLPNetwork(Network):
    module_class = f"{__name__}:MLP"


class SymmetricNetwork(Network):
    module_class, takes = f"{__name__}:Symmetric", None


class SB3Network(Network):
    module_class = f"{__name__}:SB3MLP"

    @classmethod
    def sizes(cls, width: int, depth: int) -> dict[str, Any]:
        return {"pi": [width] * depth, "vf": [width] * depth}
