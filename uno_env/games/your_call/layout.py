"""The fields of an observation and of the full-information vector.

An axis over seats starts at the observer and runs clockwise. One over cards follows the deck, without its
repeats.
"""

from uno_env.core.structs import Int16
from uno_env.games.layout import Field, Layout
from uno_env.games.your_call.cards import DOUBLE, MAX_CARDS, MAX_NUMBER, STRIKE, SWITCH_OWN
from uno_env.games.your_call.moves import QUESTIONS

# What a place in a line tells of its card.
PLACE_COLUMNS = (
    "number",
    "strike",
    "double",
    "other_number",
    "other_strike",
    "other_double",
    "can_turn",
    "side",
)
PLACE_WIDTH = len(PLACE_COLUMNS)
NUMBER, IS_STRIKE, IS_DOUBLE, OTHER, _, _, CAN_TURN, _ = range(PLACE_WIDTH)


def place_row(outcomes: list[int], way: int) -> list[int]:
    """The PLACE_COLUMNS of a card with these outcomes, up and side, which shows this way."""
    shown, other = (
        [o if o <= MAX_NUMBER else 0, o == STRIKE, o == DOUBLE] for o in (outcomes[way], outcomes[1 - way])
    )
    return [*shown, *other, max(outcomes) < SWITCH_OWN, way]


class YourCallStarts:
    """Where each field starts."""

    hand: Int16
    face_down: Int16
    asked: Int16
    round: Int16
    player: Int16
    commander: Int16
    active: Int16
    hand_sizes: Int16
    strikes: Int16
    scores: Int16
    line_points: Int16
    calls: Int16
    played: Int16
    line_cards: Int16
    lines: Int16

    turn: Int16
    hands: Int16
    hidden_card: Int16


def _observed(players: int, cards: int, hand_size: int) -> list[Field]:
    seats, two_bytes = (players,), (256 / 25, 1 / 25)
    return [
        Field("hand", (cards,), "The copies of each card that the observer holds.", MAX_CARDS),
        Field("face_down", (cards,), "Its own card, while that waits for a call."),
        Field("asked", (len(QUESTIONS),), f"What the observer is being asked: {', '.join(QUESTIONS)}."),
        Field("round", (1,), "The round, from 0.", 9),
        Field("player", seats, "Whose turn it is."),
        Field("commander", seats, "Who calls for that seat."),
        Field("active", seats, "The seats that are not out."),
        Field("hand_sizes", seats, "Cards in each hand.", MAX_CARDS, 1 / 4),
        Field("strikes", seats, "Each seat's strikes.", 255, 1 / 2),
        Field("scores", (players, 2), "Points of finished rounds: high byte, low byte.", 255, two_bytes),
        Field("line_points", (players, 2), "What each line would score now, likewise.", 255, two_bytes),
        Field(
            "calls", (players, 2), "How often each seat has called up, and side, in this game.", 255, 1 / 12
        ),
        Field("played", (players, cards), "The copies of each card in each line.", MAX_CARDS),
        Field("line_cards", (players, hand_size), "By place: the card's number plus 1.", MAX_CARDS, 1 / 32),
        Field(
            "lines",
            (players, hand_size, len(PLACE_COLUMNS)),
            f"By place, what shows and what a switch would show: {', '.join(PLACE_COLUMNS)}.",
            MAX_NUMBER,
            (1 / 5, 1, 1, 1 / 5, 1, 1, 1, 1),
        ),
    ]


def observation_layout(players: int, cards: int, hand_size: int) -> Layout:
    return Layout(_observed(players, cards, hand_size))


def state_layout(players: int, cards: int, hand_size: int) -> Layout:
    """The observation of the seat to move, and then all that is hidden from it."""
    return Layout(
        [
            *_observed(players, cards, hand_size),
            Field("turn", (players,), "The seat to move, by its own number."),
            Field("hands", (players, cards), "Every hand.", MAX_CARDS),
            Field("hidden_card", (cards,), "The face-down card."),
        ]
    )
