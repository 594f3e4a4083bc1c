"""What is on a table, before it is given places: the pictures and the play page each arrange it."""

from typing import NamedTuple

from uno_env.pictures.shapes import PAPER, Box, Shape, Text

CARD_WIDTH, CARD_HEIGHT = 56, 80


class Card(NamedTuple):
    name: str
    """In words, for those who cannot see it."""
    art: tuple[Shape, ...]
    moves: tuple[str, ...] = ()
    """The moves that a click on it would mean, where they are legal."""
    blank: bool = False
    """It tells nothing, so the next card may cover most of it."""
    age: int | None = None
    """In an open hand of UNO: how many of its cards came after this one."""


class Row(NamedTuple):
    label: str
    cards: list[Card]


class SeatArea(NamedTuple):
    """One seat's part of the table."""

    note: str
    rows: list[Row]


class Scene(NamedTuple):
    seats: list[SeatArea]
    middle: list[Row]
    notes: list[str]
    question: str | None
    """What the seat to move is asked, as in `take a turn`, if the viewer may know."""


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'s' * (count != 1)}"


BODY = Box(0, 0, CARD_WIDTH, CARD_HEIGHT, PAPER, 6, "#7d848b")
_INSIDE = (CARD_WIDTH - 6, CARD_HEIGHT - 6)
HIDDEN = Card(
    "a hidden card",
    (
        BODY,
        Box(3, 3, *_INSIDE, "#8b98a5", 4),
        Box(9, 9, CARD_WIDTH - 18, CARD_HEIGHT - 18, None, 3, "#c5cdd5"),
    ),
    blank=True,
)
NOTHING = Card("nothing", (BODY._replace(fill=None), Text(CARD_WIDTH / 2, 44, "none", 11)))
