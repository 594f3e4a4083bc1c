"""What is on a table, and the shapes that draw it. The pictures and the play page each arrange it."""

import math
from typing import Literal, NamedTuple

INK, PAPER, FAINT = "#1c1c1c", "#ffffff", "#5c6268"


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    fill: str | None
    radius: float = 0
    outline: str | None = None
    line: float = 1
    """The outline's width. It lies inside the box."""


class Polygon(NamedTuple):
    points: tuple[tuple[float, float], ...]
    fill: str


class Text(NamedTuple):
    x: float
    y: float
    """Of the baseline."""
    text: str
    size: float
    fill: str = INK
    anchor: Literal["start", "middle"] = "middle"
    bold: bool = False


Shape = Box | Polygon | Text


def text_width(text: str, size: float) -> float:
    """Enough for the common sans-serif fonts, since an SVG's font is the reader's."""
    return 0.6 * size * len(text)


def polygon(x: float, y: float, scale: float, corners: list[tuple[float, float]], fill: str) -> Polygon:
    return Polygon(tuple((x + scale * across, y + scale * down) for across, down in corners), fill)


def ring_of(radii: list[float], turn: float = 0) -> list[tuple[float, float]]:
    """Corners at equal angles round the origin, the first at the top unless `turn` moves it."""
    angles = [2 * math.pi * (place / len(radii) + turn) for place in range(len(radii))]
    return [(radius * math.sin(a), -radius * math.cos(a)) for radius, a in zip(radii, angles, strict=True)]


def cross(arm: float, turn: float = 0) -> list[tuple[float, float]]:
    """The corners of a plus sign whose arms are `2 * arm` wide."""
    angles = [2 * math.pi * (quarter / 4 + turn) for quarter in range(4)]
    return [
        (x * math.cos(a) - y * math.sin(a), x * math.sin(a) + y * math.cos(a))
        for a in angles
        for x, y in ((-arm, -1), (arm, -1), (arm, -arm))
    ]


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
