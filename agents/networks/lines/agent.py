"""The agent that plays a `lines` network."""

import torch
from torch import Tensor

from agents.networks.agent import NetworkAgent
from agents.networks.lines.inputs import fold
from agents.networks.lines.module import Lines
from uno_env import Game, View
from uno_env.core.structs import Array


class LinesAgent(NetworkAgent):
    network: Lines

    def inputs(self, view: View) -> Array:
        return fold(view.game, torch.from_numpy(view.observation)).numpy()

    def reads(self, game: Game) -> bool:
        return game.family == self.game.family and game.options["deck"] == self.game.options["deck"]

    def forward(self, inputs: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.from_inputs(inputs, action_mask)
