"""The fields of an observation and of the full-information vector.

An axis over seats starts at the observer and runs in order of play. One over the others starts at the
next seat.
"""

from uno_env.core.structs import Int16
from uno_env.games.layout import Field, Layout
from uno_env.games.uno.cards import COLORS, FACES, MAX_CARDS, MAX_COPIES, RANKS, Deck
from uno_env.games.uno.decks import CLASSIC_DECK
from uno_env.games.uno.moves import QUESTIONS

CERTAIN = 12
"""Hints are in twelfths of a card, which one to four candidates share evenly."""


class UnoStarts:
    """Where each field starts. The wilds of a field of faces follow it directly."""

    hand: Int16
    discards: Int16
    color: Int16
    color_before: Int16
    top_rank: Int16
    asked: Int16
    reversed: Int16
    penalty: Int16
    pile_sizes: Int16
    hand_sizes: Int16
    last_player: Int16
    scores: Int16
    named: Int16
    drew_on: Int16
    drew_ago: Int16
    drawn_since: Int16
    known: Int16

    dark: Int16
    own_backs: Int16
    backs: Int16
    hints: Int16
    draw_back_color: Int16
    draw_back_rank: Int16
    draw_hint: Int16
    flip_color: Int16
    flip_rank: Int16

    turn: Int16
    dealer: Int16
    bluffed: Int16
    hands: Int16
    hand_backs: Int16
    draw_pile: Int16
    discard_pile: Int16


def _faces(name: str, seats: tuple[int, ...], meaning: str, unit: int = 1) -> list[Field]:
    wilds = "The same for `wild` and the wild draw."
    return [
        Field(name, (*seats, COLORS, RANKS), meaning, 2 * unit, 1 / unit, color_axis=len(seats)),
        Field(f"{name}_wilds", (*seats, 2), wilds, MAX_COPIES * unit, 1 / unit),
    ]


def _one_color(name: str, meaning: str) -> Field:
    return Field(name, (COLORS,), meaning, color_axis=0)


def _observed(players: int, deck: Deck) -> list[Field]:
    others, by_color = (players - 1,), (players, COLORS)
    fields = [
        *_faces("hand", (), "The observer's faces in play, counted by colour and rank."),
        *_faces("discards", (), "The faces in play that it knows to be in the discard pile."),
        _one_color("color", "The colour in force; none while one is being named."),
        _one_color("color_before", "The colour in force before a wild draw that is not yet settled."),
        Field("top_rank", (RANKS + 2,), "The top card's rank, then `wild` and the wild draw."),
        Field("asked", (len(QUESTIONS),), f"What the observer is being asked: {', '.join(QUESTIONS)}."),
        Field("reversed", (1,), "1 if play runs anticlockwise."),
        Field("penalty", (1,), "The stacked sum that is waiting.", 255, 1 / 4),
        Field("pile_sizes", (2,), "Cards in the draw pile and in the discard pile.", MAX_CARDS, 1 / 64),
        Field("hand_sizes", (players,), "Cards in each hand.", MAX_CARDS, 1 / 4),
        Field("last_player", (players,), "Who played last in this round."),
        Field("scores", (players, 2), "Each seat's score: high byte, low byte.", 255, (256 / 250, 1 / 250)),
        Field("named", by_color, "The colour that each seat last named.", color_axis=1),
        Field("drew_on", by_color, "The colours on which each hand's holder moved `draw`.", color_axis=1),
        Field("drew_ago", by_color, "How many of its plays and draws ago, from 1.", 255, 1 / 8, color_axis=1),
        Field("drawn_since", by_color, "Cards that it has drawn since, and kept.", 255, 1 / 4, color_axis=1),
        *_faces("known", others, "The faces in play that the observer knows each other seat to hold."),
    ]
    if deck.two_sided:
        fields += [
            Field("dark", (1,), "1 if the dark side is in play."),
            *_faces("own_backs", (), "The backs that the observer knows of its own hand."),
            *_faces("backs", others, "The backs that it sees or remembers of each other hand."),
            *_faces(
                "hints", others, "The faces in play that each other hand should hold, in 12ths.", CERTAIN
            ),
            _one_color("draw_back_color", "The colour of the back on top of the draw pile."),
            Field("draw_back_rank", (RANKS + 2,), "Its rank."),
            *_faces("draw_hint", (), "What that card's face in play should be, in 12ths.", CERTAIN),
            _one_color("flip_color", "The colour of the face that a flip would turn up, if it is known."),
            Field("flip_rank", (RANKS + 2,), "Its rank."),
        ]
    return fields


def observation_layout(players: int, deck: Deck) -> Layout:
    return Layout(_observed(players, deck))


def state_layout(players: int, deck: Deck) -> Layout:
    """The observation of the seat to move, and then all that is hidden from it."""
    pile = (len(deck.sides), MAX_CARDS if deck.two_sided else max(len(deck.faces), len(CLASSIC_DECK.faces)))
    fields = [
        *_observed(players, deck),
        Field("turn", (players,), "The seat to move, by its own number."),
        Field("dealer", (players,), "The dealer, by its own number."),
        Field("bluffed", (1,), "1 if the wild draw that is not yet settled was a bluff."),
        *_faces("hands", (players,), "Every hand's faces in play."),
        *(_faces("hand_backs", (players,), "Every hand's backs.") if deck.two_sided else []),
        Field("draw_pile", pile, "By side, from the top: each face's number plus 1.", FACES, 1 / FACES),
        Field("discard_pile", pile, "The same for the discard pile.", FACES, 1 / FACES),
    ]
    return Layout(fields)
