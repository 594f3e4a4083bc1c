"""The look of the cards, and the table as a scene. It is made of facts, so it shows no more than they do."""

import functools
from collections.abc import Mapping
from typing import Any

from uno_env.games.uno.cards import DARK_SIDE, LIGHT_SIDE, Deck
from uno_env.games.uno.text import QUESTION_WORDS
from uno_env.pictures.scene import (
    BODY,
    CARD_HEIGHT,
    CARD_WIDTH,
    HIDDEN,
    INK,
    NOTHING,
    PAPER,
    Box,
    Card,
    Polygon,
    Row,
    Scene,
    SeatArea,
    Shape,
    Text,
    counted,
    cross,
    polygon,
    ring_of,
)

# Colour -> its paint, the ink that can be read on it, and the corners of its mark, so that hue alone
# never tells.
LOOKS: dict[str, tuple[str, str, list[tuple[float, float]]]] = {
    "red": ("#c62828", PAPER, ring_of([0.95] * 16)),
    "yellow": ("#f8d733", INK, ring_of([1.15, 0.5] * 5)),
    "green": ("#5cbd72", INK, ring_of([1.15] * 3)),
    "blue": ("#1b4a9b", PAPER, ring_of([1.15] * 4, 1 / 8)),
    "pink": ("#f7a8c9", INK, ring_of([1.15, 0.8] * 2)),
    "teal": ("#00766a", PAPER, cross(0.33)),
    "orange": ("#f28c1b", INK, ring_of([1.15] * 3, 1 / 2)),
    "purple": ("#532ba3", PAPER, [(-0.9, -1), (0.9, -1), (0.15, 0), (0.9, 1), (-0.9, 1), (-0.15, 0)]),
}
_WILD_LOOKS = {False: ("#e6e6e6", INK), True: ("#3a3a3a", PAPER)}
_SIGNS = {
    "draw_one": "+1",
    "draw_two": "+2",
    "draw_five": "+5",
    "wild_draw_two": "+2",
    "wild_draw_four": "+4",
}
_SIGNS |= {"wild_draw_color": "+col", "skip_everyone": "all", "reverse": "rev"}
_ARROW = [(-1, -0.62), (0.35, -0.62), (0.35, -0.95), (1.05, -0.45), (0.35, 0.05), (0.35, -0.28), (-1, -0.28)]
_SLASH = [(-0.75, 0.55), (0.55, -0.75), (0.75, -0.55), (-0.55, 0.75)]
MIDDLE, STRIP = CARD_WIDTH / 2, 19


def _mark(color: str, x: float, y: float, size: float, fill: str | None = None) -> Polygon:
    _, ink, corners = LOOKS[color]
    return polygon(x, y, size, corners, fill or ink)


def _look(face: str, dark: bool) -> tuple[str | None, str, str, str]:
    """Its colour, rank, paint and ink."""
    color, _, rank = face.rpartition(" ")
    paint, ink = LOOKS[color][:2] if color else _WILD_LOOKS[dark]
    return color or None, rank, paint, ink


def _sign(rank: str, y: float, ink: str) -> list[Shape]:
    if rank == "reverse":
        return [polygon(MIDDLE, y, size, _ARROW, ink) for size in (15, -15)]
    if rank == "skip":
        return [Box(MIDDLE - 14, y - 14, 28, 28, None, 14, ink, 4), polygon(MIDDLE, y, 14, _SLASH, ink)]
    if rank == "skip_everyone":
        return [
            Text(MIDDLE, y + drop, word, 16, ink, bold=True) for word, drop in (("skip", -2), ("all", 13))
        ]
    text = _SIGNS.get(rank, rank)
    size = {1: 32, 2: 26}.get(len(text), 18)
    return [Text(MIDDLE, y + 0.36 * size, text, size, ink, bold=True)]


def _front(face: str, dark: bool, y: float) -> list[Shape]:
    color, rank, paint, ink = _look(face, dark)
    shapes: list[Shape] = [BODY._replace(fill=INK if dark else PAPER)]
    shapes.append(Box(3, 3, CARD_WIDTH - 6, CARD_HEIGHT - 6, paint, 4))
    if color:
        shapes += [_mark(color, 12, 13, 5.5), Text(19, 16.5, color, 9.5, ink, "start")]
    else:
        shapes.append(Box(3, 3, CARD_WIDTH - 6, 18, INK if not dark else PAPER, 4))
        colors = (DARK_SIDE if dark else LIGHT_SIDE).colors
        shapes += [_mark(name, 11.5 + 11 * i, 12, 4.6, LOOKS[name][0]) for i, name in enumerate(colors)]
    return [*shapes, *_sign(rank, y, ink)]


def _strip(face: str, dark: bool) -> list[Shape]:
    color, rank, paint, ink = _look(face, dark)
    top, text = CARD_HEIGHT - STRIP - 2, _SIGNS.get(rank, rank)
    band = Box(2, top, CARD_WIDTH - 4, STRIP, paint, 4, INK if dark else PAPER, 1.5)
    if color:
        return [band, _mark(color, 12, top + 9.5, 5), Text(35, top + 14, text, 13, ink, bold=True)]
    return [band, Text(MIDDLE, top + 14, text if rank == "wild" else f"w{text}", 13, ink, bold=True)]


@functools.lru_cache(maxsize=1024)
def card_art(facing: str | None, dark: bool, behind: str | None, behind_is_dark: bool) -> tuple[Shape, ...]:
    """The face that the viewer looks at, with a strip for what it knows to be behind that."""
    front = HIDDEN.art if facing is None else _front(facing, dark, 40 if behind else 47)
    return (*front, *(_strip(behind, behind_is_dark) if behind else ()))


def color_art(color: str) -> tuple[Shape, ...]:
    paint, ink, _ = LOOKS[color]
    token = Box(0, 12, CARD_WIDTH, CARD_WIDTH, paint, CARD_WIDTH / 2, INK)
    return token, _mark(color, MIDDLE, 32, 10), Text(MIDDLE, 55, color, 11, ink, bold=True)


def _card(facts: Mapping[str, Any], face: str | None, back: str | None, from_behind: bool) -> Card:
    """Cards in the other hands and on the draw pile have their backs to the viewer."""
    dark = facts.get("side") == "dark"
    back_is_dark = facts.get("side") == "light"
    if face is None and back is None:
        return HIDDEN
    if from_behind:
        name = (f"back {back}" if back else "a hidden card") + (f", known to be {face}" if face else "")
        return Card(name, card_art(back, back_is_dark, face, dark))
    return Card(f"{face}, back {back}" if back else str(face), card_art(face, dark, back, back_is_dark))


def _place(deck: Deck, facts: Mapping[str, Any], seat: int, all_open: bool) -> SeatArea:
    faces, own = facts["hands"][seat], seat == facts["seat"]
    pairs = list(zip(faces, facts["backs"][seat] if deck.two_sided else [None] * len(faces), strict=True))
    note = f"{counted(len(faces), 'card')}, score {facts['scores'][seat]}"
    note += ", partner" * (seat == facts["partner"])
    if not (own or all_open):
        label = "backs" if any(back for _, back in pairs) else "hand"
        return SeatArea(note, [Row(label, [_card(facts, *pair, from_behind=True) for pair in pairs])])
    order, cards = deck.sides[facts.get("side") == "dark"].names, []
    for place in sorted(range(len(pairs)), key=lambda place: order.index(faces[place])):
        face, back = pairs[place]
        moves = [f"play {face} {color}" for color in facts["colors"]] if " " not in face else [f"play {face}"]
        card = _card(facts, face, back, from_behind=False)
        cards.append(card._replace(moves=tuple(moves) * own, age=len(pairs) - 1 - place))
    return SeatArea(note + f", drew {facts['drawn']}" * bool(own and facts["drawn"]), [Row("hand", cards)])


def _top(facts: Mapping[str, Any], pile: str, from_behind: bool) -> Card:
    faces = facts[f"{pile}_pile"]
    return _card(facts, faces[0], facts.get(f"{pile}_backs", [None])[0], from_behind) if faces else NOTHING


def scene(deck: Deck, facts: Mapping[str, Any], all_open: bool) -> Scene:
    color = facts["color"]
    middle = [
        Row(f"draw: {len(facts['draw_pile'])}", [_top(facts, "draw", True)._replace(moves=("draw",))]),
        Row(f"pile: {len(facts['discard_pile'])}", [_top(facts, "discard", False)]),
        Row("colour", [Card(f"the colour is {color}", color_art(color)) if color else NOTHING]),
    ]
    notes = ["clockwise" if facts["direction"] == 1 else "anticlockwise"]
    notes += [f"{facts['side']} side"] if deck.two_sided else []
    notes += [f"{facts['penalty']} to draw"] if facts["penalty"] else []
    notes += [f"played on {facts['color_before']}"] if facts["color_before"] else []
    notes += [f"round {facts['round']}"] if facts["round"] else []
    seats = [_place(deck, facts, seat, all_open) for seat in range(facts["players"])]
    return Scene(seats, middle, notes, QUESTION_WORDS.get(facts["asked"]))
