"""The definition of the `lines` network."""

import torch
from torch import Tensor, nn

from agents.networks.architectures import linear, stack
from agents.networks.encoders import first_view
from agents.networks.lines.inputs import OF_A_PLACE, PLACES, fold
from agents.networks.logits import MASKED
from uno_env import Game
from uno_env.inputs.checks import InputError

SWITCH_GAIN = 10
"""A choice between switches is mostly plain, so its logits should grow fast."""


class Lines(nn.Module):
    """Has the same weights for every table and hand size of one deck.

    An MLP scores the picks, the plays and the calls, and sets a price on a point and on a strike. A switch is
    scored by what it changes, at those prices.
    """

    def __init__(self, game: Game, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        if game.family != "your_call":
            raise InputError(f"`lines` is for Your Call, so {game.name} needs `kind: cards`")
        self.game, self.first_switch = game, game.action_names.index("switch 0")
        inputs = fold(game, torch.from_numpy(first_view(game).observation)).shape[1]
        self.body = stack([inputs - PLACES, *[width] * depth])
        self.head = linear(width, self.first_switch + OF_A_PLACE + 1, gain=0.01)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        return self.from_inputs(fold(self.game, observation), action_mask)

    def from_inputs(self, inputs: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.head(self.body(inputs[:, :-PLACES])).float()
        logits, prices, value = outputs.split([self.first_switch, OF_A_PLACE, 1], 1)
        places = inputs[:, -PLACES:].unflatten(1, (-1, OF_A_PLACE))[
            :, : action_mask.shape[1] - self.first_switch
        ]
        switches = (places * prices[:, None]).sum(2) * SWITCH_GAIN
        return torch.where(action_mask, torch.cat([logits, switches], 1), MASKED), value[:, 0]
