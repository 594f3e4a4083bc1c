"""The look of the cards: the UP outcome above the SIDE outcome."""

import functools

from uno_env.games.your_call.cards import WAYS
from uno_env.pictures.scene import BODY, CARD_WIDTH
from uno_env.pictures.shapes import FAINT, INK, PAPER, Box, Shape, Text, cross, polygon

MIDDLE, HALF = CARD_WIDTH / 2, 37
SHOWING, STRIKING = "#1b4a9b", "#c62828"
_WORDS = {"double": ["double"], "switch_own": ["switch", "own"], "switch_commander": ["switch", "comm."]}


def _half(outcome: str, way: str, top: float, showing: bool, ink: str) -> list[Shape]:
    paint = (STRIKING if outcome == "strike" else SHOWING) if showing else "#eeeeee"
    shapes: list[Shape] = [
        Box(3, top, CARD_WIDTH - 6, HALF - 1, paint, 4),
        Text(6, top + 9, way, 9, ink, "start"),
    ]
    if outcome == "strike":
        return [*shapes, polygon(MIDDLE, top + 21, 13, cross(0.22, 1 / 8), ink)]
    if outcome not in _WORDS:
        return [*shapes, Text(MIDDLE, top + 30, outcome, 22, ink, bold=True)]
    first = top + 32 - 5.5 * len(_WORDS[outcome])
    return shapes + [
        Text(MIDDLE, first + 11 * i, word, 12, ink, bold=True) for i, word in enumerate(_WORDS[outcome])
    ]


@functools.lru_cache(maxsize=1024)
def card_art(card: str, showing: str | None = None, place: int | None = None) -> tuple[Shape, ...]:
    """In a line, the outcome that is `showing` is filled in, and a corner has the card's place."""
    shapes: list[Shape] = [BODY]
    for number, (way, outcome) in enumerate(zip(WAYS, card.split("/"), strict=True)):
        ink = INK if showing is None else PAPER if way == showing else FAINT
        shapes += _half(outcome, way, 3 + number * (HALF + 1), way == showing, ink)
    if place is not None:
        shapes += [Box(CARD_WIDTH - 16, 0, 16, 13, PAPER, 4, INK), Text(CARD_WIDTH - 8, 10, str(place), 9)]
    return tuple(shapes)
