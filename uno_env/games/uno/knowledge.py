"""What a seat may know: in numbers, and as facts with names. None is a face that it does not know."""

from itertools import pairwise
from typing import Annotated, Any

import numpy as np

from uno_env.core import bits
from uno_env.core.common_rules import know_the_basics
from uno_env.core.kernels import kernel
from uno_env.core.structs import MAX_SEATS, NOBODY, Array, Int8, Int16, Int32, Knowledge
from uno_env.games.base import FactReaders
from uno_env.games.uno.cards import FACES, MAX_CARDS, NO_CARD, SIDES, Deck
from uno_env.games.uno.moves import QUESTIONS, color_name
from uno_env.games.uno.options import UnoOptions, UnoRules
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


def hands_and_piles(state: Any, players: int) -> tuple[list[list[int]], list[int], list[int]]:
    """The cards of the hands, the discard pile and the draw pile. Piles have their top first."""
    hands = [state["hand"][seat, : state["hand_size"][seat]].tolist() for seat in range(players)]
    discards = state["discard_pile"][: state["discard_size"]].tolist()
    return hands, discards[::-1], state["draw_pile"][: state["draw_size"]].tolist()[::-1]


def readers(deck: Deck, options: UnoOptions) -> FactReaders:
    players, colors = options.players, [deck.color_names(side) for side in range(len(deck.sides))]
    discards, undrawn = players, players + 1
    names = dict(enumerate(name for side in deck.sides for name in side.names)) | {UNSEEN: None}

    def pile(known: Any, number: int, layer: int = FRONT) -> list[str | None]:
        starts = known["starts"].tolist()
        return [names[face] for face in known["faces"][layer, starts[number] : starts[number + 1]].tolist()]

    def partner(known: Any) -> int | None:
        return (int(known["seat"]) + players // 2) % players if options.teams else None

    of_any_deck: FactReaders = {
        "seat": lambda known: int(known["seat"]),
        "players": lambda known: players,
        "partner": partner,
        "asked": lambda known: None if known["turn"] == NOBODY else QUESTIONS[known["asked"]],
        "hand": lambda known: pile(known, int(known["seat"])),
        "drawn": lambda known: names[int(known["drawn"])],
        "top": lambda known: names[int(known["faces"][FRONT, known["starts"][discards]])],
        "color": lambda known: color_name(deck, known["side"], known["color"]),
        "color_before": lambda known: color_name(deck, known["side"], known["color_before"]),
        "colors": lambda known: colors[known["side"]].copy(),
        "penalty": lambda known: int(known["penalty"]),
        "direction": lambda known: int(known["direction"]),
        "last_player": lambda known: None if known["last_player"] == NOBODY else int(known["last_player"]),
        "dealer": lambda known: int(known["dealer"]),
        "round": lambda known: int(known["round"]),
        "scores": lambda known: known["score"][:players].tolist(),
        "hand_sizes": lambda known: [b - a for a, b in pairwise(known["starts"].tolist()[: players + 1])],
        "hands": lambda known: [pile(known, seat) for seat in range(players)],
        "discard_pile": lambda known: pile(known, discards),
        "draw_pile": lambda known: pile(known, undrawn),
    }
    of_two_sides: FactReaders = {
        "side": lambda known: SIDES[known["side"]],
        "backs": lambda known: [pile(known, seat, BACK) for seat in range(players)],
        "discard_backs": lambda known: pile(known, discards, BACK),
        "draw_backs": lambda known: pile(known, undrawn, BACK),
    }
    return of_any_deck | of_two_sides if deck.two_sided else of_any_deck
