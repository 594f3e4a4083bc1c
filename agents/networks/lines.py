"""The `lines` network, for Your Call at any table.

The seats are folded to two: the observer, and its rival, which is the seat that it calls for or else the one
that calls for it. Of the others, only the best score is kept.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from agents.networks.base import MASKED, Architecture, Network
from agents.networks.dense import linear, stack
from agents.networks.encoders import FeatureCounts, OwnFeatures, first_view, require_no_own_features
from agents.networks.weights import FirstLayer, Inputs
from uno_env import Field, Game, Layout, View
from uno_env.core.structs import Array
from uno_env.games.your_call.cards import MAX_CARDS, twins_of
from uno_env.games.your_call.layout import CAN_TURN, IS_DOUBLE, IS_STRIKE, NUMBER, OTHER
from uno_env.games.your_call.moves import ASK_CALL, ASK_SWITCH_OWN

POINTS = 10
"""So many points are an input of 1."""
OF_A_PLACE = 2
"""What turning its card adds to the line's points, and to its strikes."""
PLACES = MAX_CARDS * OF_A_PLACE
"""The inputs end with this many, for the line in which a card would be turned."""
MARGIN = 8
"""A lead of up to so many points has an input for each. One can decide, and is faint in a number."""
SWITCH_GAIN = 10
"""A choice between switches is mostly plain, so its logits should grow fast."""


class Lines(nn.Module):
    """Has the same weights for every table and hand size of one deck.

    An MLP scores the picks, the plays and the calls, and sets a price on a point and on a strike. A switch is
    scored by what it changes, at those prices. A user's `features` by move get prices likewise.

    With `twins`, it cannot tell a card from its mirror image, so a coin decides which it picks or plays.
    A call then weighs only the twins of which the rival has shown one more than the other.
    """

    input_of_twin: Tensor
    output_of_twin: Tensor

    def __init__(
        self,
        game: Game,
        width: int = 128,
        depth: int = 2,
        margins: bool = False,
        features: Sequence[int] = (),
        twins: bool = False,
    ) -> None:
        super().__init__()
        self.game, self.first_switch = game, game.action_names.index("switch 0")
        self.margins, self.twins, layout = margins, twins, _layout(game, margins)
        self.body = stack([layout.size, *[width] * depth])
        self.head = linear(width, self.first_switch + OF_A_PLACE + 1, gain=0.01)
        self.own = FeatureCounts(*features)
        if any(self.own):
            self.own_table, self.own_move = (nn.Parameter(torch.zeros(count, width)) for count in self.own)
        twin = torch.tensor(twins_of(game.checked_options.cards))
        both, inputs = torch.cat([twin, len(twin) + twin]), torch.arange(layout.size)
        inputs[layout["hand"].slice] = layout["hand"].start + twin
        inputs[layout["played"].slice] = layout["played"].start + both
        self.shown = slice(layout["played"].start + len(twin), layout["played"].slice.stop)
        self.register_buffer("input_of_twin", inputs, persistent=False)
        self.register_buffer("output_of_twin", both, persistent=False)

    def forward(self, observation: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        require_no_own_features(self.own)
        return self.from_inputs(fold(self.game, observation, self.margins), action_mask)

    def from_inputs(self, inputs: Tensor, action_mask: Tensor) -> tuple[Tensor, Tensor]:
        actions, (first, *deeper) = action_mask.shape[1], self.body
        named, places, own = inputs.split([first.in_features, PLACES, self.own.size(actions)], 1)
        by_table, by_move = self.own.split(own, actions)
        if self.twins:
            blind = (named + named[:, self.input_of_twin]) / 2
            named, unmatched = blind, (named - blind)[:, self.shown]
        code = first(named) + by_table @ self.own_table if any(self.own) else first(named)
        for layer in deeper:
            code = layer(code)
        logits, prices, value = self.head(code).float().split([self.first_switch, OF_A_PLACE, 1], 1)
        logits = self._alike_for_twins(logits, unmatched) if self.twins else logits
        places = places.unflatten(1, (-1, OF_A_PLACE))[:, : actions - self.first_switch]
        logits = torch.cat([logits, (places * prices[:, None]).sum(2) * SWITCH_GAIN], 1)
        if any(self.own):
            logits = logits + (by_move * (code @ self.own_move.T)[:, None]).sum(2)
        return torch.where(action_mask, logits, MASKED), value[:, 0]

    def _alike_for_twins(self, logits: Tensor, unmatched: Tensor) -> Tensor:
        """Twins share their mean logit. What sets their picks' outputs apart is free to price a call."""
        of_cards = logits[:, : len(self.output_of_twin)]
        shared = (of_cards + of_cards[:, self.output_of_twin]) / 2
        up = ((of_cards - shared)[:, : unmatched.shape[1]] * unmatched).sum(1, keepdim=True)
        return torch.cat([shared, up, -up], 1)


class LinesNetwork(Network):
    module_class, family, takes = f"{__name__}:Lines", "your_call", OwnFeatures

    @classmethod
    def further_inputs(cls, game: Game, asked: Mapping[str, Any]) -> dict[str, Any]:
        return {name: True for name in ("margins", "twins") if asked[name]}

    @classmethod
    def named_inputs(cls, game: Game, architecture: Architecture) -> Inputs:
        return {"body.0.weight": FirstLayer(_layout(game, bool(architecture.get("margins"))), axis=1)}

    def inputs(self, view: View) -> Array:
        module: Any = self.module
        folded = fold(view.game, torch.from_numpy(view.observation), module.margins).numpy()
        return np.hstack([folded, self.encoder(view)]) if self.encoder else folded

    def reads(self, game: Game) -> bool:
        return game.family == self.family and game.options["deck"] == self.game.options["deck"]

    def forward(self, inputs: Tensor, action_mask: Tensor, *memory: Tensor) -> tuple[Tensor, ...]:
        module: Any = self.module
        return module.from_inputs(inputs, action_mask)


def fold(game: Game, observation: Tensor, margins: bool) -> Tensor:
    """(games, D) uint8 -> (games, inputs) float32: the named inputs, and then the PLACES."""
    named, places = _inputs(game, observation, margins)
    return torch.cat([*named.values(), pad(places, (0, PLACES - places.shape[1]))], 1)


def _layout(game: Game, margins: bool) -> Layout:
    named, _ = _inputs(game, torch.from_numpy(first_view(game).observation), margins)
    return Layout(Field(name, (values.shape[1],), "") for name, values in named.items())


def _inputs(game: Game, observation: Tensor, margins: bool) -> tuple[dict[str, Tensor], Tensor]:
    """What the MLP reads, by name, and what turning the card at each place of a line would do."""
    x, options = game.layout.split(observation), game.options
    asked, active = x["asked"].float(), x["active"].float()
    follower = active[:, 1:].argmax(1) + 1
    rival = torch.where(asked[:, ASK_CALL] > 0, x["player"].argmax(1), follower)
    pair = torch.arange(observation.shape[0], device=rival.device)[:, None], pad(rival[:, None], (1, 0))

    lines = x["lines"][pair].float()
    points, strikes = _turning(lines)
    totals = _points(x["scores"]) + _points(x["line_points"]) * active
    lead = totals - totals[:, :1]
    spare = options["strikes"] - x["strikes"][pair].float()
    last = x["line_cards"][pair] > 0
    last = last & ~pad(last[..., 1:], (0, 1))
    rounds_left = options["rounds"] - 1 - x["round"].float()
    changes = points, -points, strikes, -strikes
    named = {
        "hand": x["hand"].float(),
        "asked": asked,
        "played": x["played"][pair].flatten(1).float(),
        "rounds_left": rounds_left / 2,
        "last_round": (rounds_left == 0).float(),
        "best_lead": lead[:, 1:].amax(1, keepdim=True) / 2,
        "seats_active": active.sum(1, keepdim=True) / 4,
        "seats_ahead": (lead > 0).sum(1, keepdim=True) / 4,
        "seats": torch.ones_like(active).sum(1, keepdim=True) / 4,
        # The rest are of the observer and of its rival.
        "active": active[pair],
        "hand_sizes": x["hand_sizes"][pair] / 8,
        "line_points": _points(x["line_points"])[pair] / 2,
        "lead": lead[pair] / 2,
        "spare_strikes": torch.cat([(spare <= most).float() for most in range(1, 5)], 1),
        "last_number": (lines[..., NUMBER] * last).sum(2) / POINTS,
        "best_turning": torch.cat([change.amax(2) for change in changes], 1),
        "all_turnings": torch.cat([change.relu().sum(2) / 2 for change in changes], 1),
    }
    if margins:
        between_points = torch.arange(-MARGIN, MARGIN, device=lead.device) + 0.5
        named["margins"] = (named["best_lead"] * 2 * POINTS > between_points).float() - 0.5
    places = torch.stack([points, strikes], 3).flatten(2)
    # Its own line's gain is good for the observer, and its commander's is bad.
    places = torch.where(asked[:, ASK_SWITCH_OWN, None] > 0, places[:, 0], -places[:, 1])
    return named, places


def _points(two_bytes: Tensor) -> Tensor:
    return (two_bytes[..., 0].float() * 256 + two_bytes[..., 1]) / POINTS


def _turning(lines: Tensor) -> tuple[Tensor, Tensor]:
    """The points and the strikes that turning each card would add, or 0 if it cannot be turned."""
    number, strike, double = (
        (lines[..., OTHER + column] - lines[..., column]) * lines[..., CAN_TURN]
        for column in (NUMBER, IS_STRIKE, IS_DOUBLE)
    )
    is_doubled, before = pad(lines[..., 1:, IS_DOUBLE], (0, 1)), pad(lines[..., :-1, NUMBER], (1, 0))
    return (number * (1 + is_doubled) + double * before) / POINTS, strike
