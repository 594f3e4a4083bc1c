"""Gives a scene's parts their places: the other seats above, then the middle, then the viewer's seat."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from uno_env.pictures.scene import (
    CARD_HEIGHT,
    CARD_WIDTH,
    FAINT,
    INK,
    PAPER,
    Box,
    Card,
    Row,
    Scene,
    Shape,
    Text,
    text_width,
)

GAP, PAD = 4, 10
BLANK_STEP = 12
TITLE, NOTE = 14, 12
BACKGROUND = "#e9ede7"


class Placed(NamedTuple):
    x: float
    y: float
    card: Card


class Drawing(NamedTuple):
    width: float
    height: float
    parts: list[Shape | Placed]


def _moved(drawing: Drawing, x: float, y: float) -> list[Shape | Placed]:
    return [part._replace(x=part.x + x, y=part.y + y) for part in drawing.parts]  # type: ignore[union-attr,call-arg]


def _flow(drawings: Sequence[Drawing], width: float, centred: bool = False) -> Drawing:
    """Side by side, and on to a new line where `width` runs out."""
    lines: list[list[Drawing]] = [[]]
    for drawing in drawings:
        if lines[-1] and sum(before.width + PAD for before in lines[-1]) + drawing.width > width:
            lines.append([])
        lines[-1].append(drawing)
    parts, top, widest = [], 0.0, 0.0
    for line in filter(None, lines):
        *lefts, end = accumulate((drawing.width + PAD for drawing in line), initial=0.0)
        for drawing, left in zip(line, lefts, strict=True):
            parts += _moved(drawing, left + centred * (width - end + PAD) / 2, top)
        top, widest = top + max(drawing.height for drawing in line) + PAD, max(widest, end - PAD)
    return Drawing(width if centred else widest, max(top - PAD, 0), parts)


def _line(text: str, size: float, fill: str = INK, bold: bool = False) -> Drawing:
    label = Text(0, size, text, size, fill, "start", bold)
    return Drawing(text_width(text, size) * (1.08 if bold else 1), size + 3, [label])


def _row(row: Row, width: float) -> Drawing:
    _, top, parts = label = _line(row.label, NOTE - 1, FAINT)
    left, widest = 0.0, label.width
    for card in row.cards:
        if left + CARD_WIDTH > width:
            left, top = 0, top + CARD_HEIGHT + GAP
        parts.append(Placed(left, top + 2, card))
        left, widest = left + (BLANK_STEP if card.blank else CARD_WIDTH + GAP), max(widest, left + CARD_WIDTH)
    return Drawing(widest, top + (CARD_HEIGHT + 2) * bool(row.cards), parts)


def _panel(title: str, note: str, rows: list[Row], marked: bool, width: float) -> Drawing:
    inner = width - 2 * PAD
    heading, under = _line(title, TITLE, bold=True), _line(note, NOTE, FAINT)
    cards = _flow([_row(row, inner) for row in rows], inner)
    size = max(heading.width, under.width, cards.width) + 2 * PAD, cards.height + 54
    frame = Box(0, 0, *size, PAPER, 8, INK if marked else "#c9cec7", 3 if marked else 1)
    return Drawing(*size, [frame, *_moved(heading, PAD, 7), *_moved(under, PAD, 24), *_moved(cards, PAD, 44)])


def arrange(
    scene: Scene,
    headline: str,
    titles: Sequence[str],
    viewer: int,
    marked: Sequence[int],
    width: float,
) -> Drawing:
    inner, players = width - 2 * PAD, len(scene.seats)
    own, *others = (
        _panel(titles[seat], *scene.seats[seat], seat in marked, inner)
        for seat in ((viewer + step) % players for step in range(players))
    )
    notes = [Text(0, 28 + 17 * place, note, NOTE + 1, INK, "start") for place, note in enumerate(scene.notes)]
    aside = Drawing(max(text_width(note, NOTE + 1) for note in scene.notes), notes[-1].y + 4, [*notes])
    bands = [
        _line(headline, TITLE + 1, bold=True)._replace(width=inner),
        _flow(others, inner, centred=True),
        _flow([*(_row(row, inner) for row in scene.middle), aside], inner, centred=True),
        _flow([own], inner, centred=True),
    ]
    table = _flow(bands, inner)
    height = table.height + 2 * PAD
    return Drawing(width, height, [Box(0, 0, width, height, BACKGROUND), *_moved(table, PAD, PAD)])
