"""The state of one game of Your Call, and what can be read straight off it."""

from typing import Annotated

import numpy as np

from uno_env.core.kernels import jitable, kernel
from uno_env.core.structs import Array, Bool, GameState, Int8
from uno_env.games.your_call.cards import DOUBLE, MAX_CARDS, MAX_NUMBER
from uno_env.games.your_call.options import MAX_PLAYERS, YourCallRules


class YourCallState(GameState):
    asked: Int8  # one of moves.QUESTIONS
    round: Int8
    player: Int8  # whose turn it is. While its commander calls, another seat is to move
    face_down: Int8
    hand_size: Annotated[Array, np.int8, MAX_PLAYERS]
    line_size: Annotated[Array, np.int8, MAX_PLAYERS]
    strikes: Annotated[Array, np.int16, MAX_PLAYERS]
    calls: Annotated[Array, np.uint8, (MAX_PLAYERS, 2)]  # how often each seat has called each way
    hand: Annotated[Array, np.uint8, (MAX_PLAYERS, MAX_CARDS)]  # copies of each card
    line: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]  # cards, in the order played
    way: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]  # UP or SIDE, for each place in the line
    points: Annotated[Array, np.int16, MAX_PLAYERS]  # derived, for speed: the `line_points` of each line

    # Only a position for advice tells the seat to move of hidden cards. Resampling keeps those.
    named: Annotated[Array, np.uint8, (MAX_PLAYERS, MAX_CARDS)]  # copies of each card in `hand`
    named_down: Bool


@jitable
def is_active(game: YourCallState, rules: YourCallRules, seat: int) -> bool:
    return game.strikes[seat] < rules.strikes


@jitable
def left_of(rules: YourCallRules, seat: int) -> int:
    return seat + 1 if seat + 1 < rules.players else 0


@jitable
def commander_of(game: YourCallState, rules: YourCallRules, player: int) -> int:
    """The next active seat to the left. If there is none, the left neighbour calls all the same."""
    seat = left_of(rules, player)
    while seat != player:
        if is_active(game, rules, seat):
            return seat
        seat = left_of(rules, seat)
    return left_of(rules, player)


@kernel
def showing(game: YourCallState, rules: YourCallRules, seat: int, place: int) -> int:
    return rules.outcome[game.line[seat, place], game.way[seat, place]]


@kernel
def number_in(outcome: int) -> int:
    return outcome if outcome <= MAX_NUMBER else 0


@kernel
def line_points(game: YourCallState, rules: YourCallRules, seat: int) -> int:
    """The numbers showing. A `double` scores the number just before it once more."""
    points = before = 0
    for place in range(game.line_size[seat]):
        outcome = showing(game, rules, seat, place)
        points += before if outcome == DOUBLE else number_in(outcome)
        before = number_in(outcome)
    return points
