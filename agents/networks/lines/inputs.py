"""Any Your Call observation as numbers of one layout: the `lines` network's inputs.

The seats are folded to two: the observer, and its rival, which is the seat that it calls for or else the one
that calls for it. Of the others, only the best score is kept.
"""

import torch
from torch import Tensor
from torch.nn.functional import pad

from uno_env import Game
from uno_env.games.your_call.cards import MAX_CARDS
from uno_env.games.your_call.layout import CAN_TURN, IS_DOUBLE, IS_STRIKE, NUMBER, OTHER
from uno_env.games.your_call.moves import ASK_CALL, ASK_SWITCH_OWN

POINTS = 10
"""So many points are an input of 1."""
OF_A_PLACE = 2
"""What turning its card adds to the line's points, and to its strikes."""
PLACES = MAX_CARDS * OF_A_PLACE
"""The inputs end with this many, for the line in which a card would be turned."""


def fold(game: Game, observation: Tensor) -> Tensor:
    """(games, D) uint8 -> (games, inputs) float32."""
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
    of_seats = [
        *(active[pair], x["hand_sizes"][pair] / 8, _points(x["line_points"])[pair] / 2, lead[pair] / 2),
        *((spare <= most).float() for most in range(1, 5)),
        (lines[..., NUMBER] * last).sum(2) / POINTS,
        *(change.amax(2) for change in (points, -points, strikes, -strikes)),
        *(change.relu().sum(2) / 2 for change in (points, -points, strikes, -strikes)),
    ]
    rounds_left = options["rounds"] - 1 - x["round"].float()
    of_the_table = [
        *(x["hand"].float(), asked, x["played"][pair].flatten(1).float()),
        *(rounds_left / 2, (rounds_left == 0).float(), lead[:, 1:].amax(1, keepdim=True) / 2),
        *(count.sum(1, keepdim=True) / 4 for count in (active, lead > 0, torch.ones_like(active))),
    ]
    places = torch.stack([points, strikes], 3).flatten(2)
    # Its own line's gain is good for the observer, and its commander's is bad.
    places = torch.where(asked[:, ASK_SWITCH_OWN, None] > 0, places[:, 0], -places[:, 1])
    return torch.cat([*of_the_table, *of_seats, pad(places, (0, PLACES - places.shape[1]))], 1)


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
