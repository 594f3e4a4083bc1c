"""What a seat may know, in numbers. `facts.py` gives them their names."""

from typing import Annotated

import numpy as np

from uno_env.core.common_rules import know_the_basics, write_row
from uno_env.core.kernels import kernel
from uno_env.core.structs import NOBODY, Array, Int8, Knowledge
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD
from uno_env.games.your_call.options import MAX_PLAYERS, YourCallRules
from uno_env.games.your_call.state import YourCallState, commander_of, is_active


class YourCallKnowledge(Knowledge):
    asked: Int8
    round: Int8
    player: Int8
    commander: Int8
    face_down: Int8
    active: Int8  # a set of seats
    hand_size: Annotated[Array, np.int8, MAX_PLAYERS]
    line_size: Annotated[Array, np.int8, MAX_PLAYERS]
    strikes: Annotated[Array, np.int16, MAX_PLAYERS]
    hand: Annotated[Array, np.uint8, MAX_CARDS]  # the seat's own
    line: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]
    way: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]


@kernel
def know(game: YourCallState, rules: YourCallRules, seat: int, known: YourCallKnowledge) -> None:
    """`known` starts as zeros."""
    know_the_basics(game, seat, known)
    if known.turn != NOBODY:
        known.asked = game.asked
    known.round, known.player = game.round, game.player
    known.commander = commander_of(game, rules, game.player)
    known.face_down = game.face_down if seat == game.player else NO_CARD
    write_row(known.hand, 0, game.hand[seat])
    for other in range(rules.players):
        known.active |= is_active(game, rules, other) << other
        known.strikes[other] = game.strikes[other]
        known.hand_size[other], known.line_size[other] = game.hand_size[other], game.line_size[other]
        for place in range(game.line_size[other]):
            known.line[other, place], known.way[other, place] = (
                game.line[other, place],
                game.way[other, place],
            )
