"""What a seat may know, in numbers. `facts.py` gives them their names."""

from typing import Annotated

import numpy as np

from uno_env.core import bits
from uno_env.core.common_rules import know_the_basics
from uno_env.core.kernels import kernel
from uno_env.core.structs import MAX_SEATS, NOBODY, Array, Int8, Int16, Int32, Knowledge
from uno_env.games.uno.cards import FACES, MAX_CARDS, NO_CARD
from uno_env.games.uno.options import UnoRules
from uno_env.games.uno.state import UnoState

UNSEEN = 2 * FACES
"""In place of a face. The dark side's faces are numbered after the light side's."""
FRONT, BACK = range(2)


class UnoKnowledge(Knowledge):
    asked: Int8
    side: Int8
    direction: Int8
    color: Int8
    color_before: Int8
    dealer: Int8
    last_player: Int8
    drawn: Int8  # a face
    penalty: Int16
    round: Int32

    # The hands by seat, then the discard pile and the draw pile, each from its top.
    faces: Annotated[Array, np.uint8, (2, MAX_CARDS)]  # FRONT and BACK
    starts: Annotated[Array, np.int8, MAX_SEATS + 3]  # where each of those begins, and where the last ends


@kernel
def know(game: UnoState, rules: UnoRules, seat: int, known: UnoKnowledge) -> None:
    """`known` starts as zeros."""
    know_the_basics(game, seat, known)
    known.side, known.direction, known.penalty = game.side, game.direction, game.penalty
    known.color, known.color_before = game.color, game.color_before
    known.dealer, known.last_player, known.round = game.dealer, game.last_player, game.round
    known.drawn = UNSEEN
    if known.turn != NOBODY:
        known.asked = game.asked
        if game.drawn != NO_CARD:
            known.drawn = face_as_seen(game, rules, seat, game.side, game.drawn)

    for holder in range(rules.players):
        know_pile(game, rules, holder, game.hand[holder, : game.hand_size[holder]], known)
    know_pile(game, rules, rules.players, game.discard_pile[: game.discard_size][::-1], known)
    know_pile(game, rules, rules.players + 1, game.draw_pile[: game.draw_size][::-1], known)


@kernel
def know_pile(game: UnoState, rules: UnoRules, pile: int, cards: Array, known: UnoKnowledge) -> None:
    start = known.starts[pile]
    known.starts[pile + 1] = start + len(cards)
    for place in range(len(cards)):
        known.faces[FRONT, start + place] = face_as_seen(game, rules, known.seat, game.side, cards[place])
        known.faces[BACK, start + place] = face_as_seen(game, rules, known.seat, 1 - game.side, cards[place])


@kernel
def face_as_seen(game: UnoState, rules: UnoRules, seat: int, side: int, card: int) -> int:
    return side * FACES + rules.face[side, card] if bits.has(game.seen[side, card], seat) else UNSEEN
