"""The state of one UNO game, and what can be read straight off it."""

from typing import Annotated

import numpy as np

from uno_env.core.kernels import jitable, kernel
from uno_env.core.structs import MAX_SEATS, Array, Bool, GameState, Int8, Int16, Int32
from uno_env.games.uno.cards import COLORS, MAX_CARDS
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.sets import SLOTS


class UnoState(GameState):
    asked: Int8  # one of moves.QUESTIONS
    side: Int8
    direction: Int8
    color: Int8
    dealer: Int8
    last_player: Int8  # who played the top card, or NOBODY
    drawn: Int8  # the playable card that the seat to move has just drawn
    color_before: Int8  # the colour in force before a wild draw that has not been settled
    bluffed: Bool  # its player held that colour
    penalty: Int16  # the stacked sum
    passes: Int8  # the seats in a row that have had to pass their turns
    scoreless_rounds: Int8  # in a row
    round: Int32
    moves: Int32  # in this round

    # Piles have their top last, and hands their longest-held card first.
    draw_size: Int8
    discard_size: Int8
    unplaced: Int8  # the cards at the bottom of the draw pile that a position left to chance
    hand_size: Annotated[Array, np.int8, MAX_SEATS]
    draw_pile: Annotated[Array, np.uint8, MAX_CARDS]
    discard_pile: Annotated[Array, np.uint8, MAX_CARDS]
    hand: Annotated[Array, np.uint8, (MAX_SEATS, MAX_CARDS)]

    seen: Annotated[Array, np.int16, (2, MAX_CARDS)]  # by side and card: the seats that know that face
    named: Annotated[Array, np.int8, MAX_SEATS]
    drew_ago: Annotated[Array, np.uint8, (MAX_SEATS, COLORS)]  # these two go with the hand in a swap
    drawn_since: Annotated[Array, np.uint8, (MAX_SEATS, COLORS)]
    deduced: Int16  # the set of seats about whose cards `ruled_out` says anything
    ruled_out: Annotated[Array, np.int64, (2, MAX_CARDS)]  # by side and held card: see `deductions`

    # Derived, for speed: `memory.see_table` works them out, and moves keep them up to date. These are `sets`
    # of cards, in the slots of the side in play, but for `backs` and `own_backs`.
    held: Annotated[Array, np.int64, (MAX_SEATS, 2)]
    discarded: Annotated[Array, np.int64, 2]
    backs: Annotated[Array, np.int64, (MAX_SEATS, 2)]  # `held` again
    own_backs: Annotated[Array, np.int64, 2]  # the cards whose holder has seen their back
    twins: Annotated[Array, np.int64, (MAX_SEATS, 2)]  # for each held card, the other one with its back
    # And these are sets of seats, by the slot of a card that is in one of those.
    seen_by: Annotated[Array, np.int16, SLOTS]  # `seen`, for the side in play
    identified_by: Annotated[Array, np.int16, SLOTS]  # who has seen both faces, of it or of its twin


@kernel
def face_of(game: UnoState, rules: UnoRules, card: int) -> int:
    return np.int64(rules.face[game.side, card])  # type: ignore[return-value]


@kernel
def top_face(game: UnoState, rules: UnoRules) -> int:
    return face_of(game, rules, game.discard_pile[game.discard_size - 1])


@kernel
def next_seat(game: UnoState, rules: UnoRules, seat: int) -> int:
    seat += game.direction
    if seat == rules.players:
        return 0
    return rules.players - 1 if seat < 0 else seat


@jitable
def can_draw(game: UnoState, rules: UnoRules) -> bool:
    return game.draw_size > 0 or (rules.reshuffle and game.discard_size > 1)
