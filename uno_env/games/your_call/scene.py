"""The look of the cards, and the table as a scene. It is made of facts, so it shows no more than they do."""

import functools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from uno_env.games.your_call.cards import WAYS
from uno_env.games.your_call.options import YourCallOptions
from uno_env.games.your_call.text import QUESTION_WORDS
from uno_env.pictures.scene import (
    BODY,
    CARD_WIDTH,
    FAINT,
    HIDDEN,
    INK,
    NOTHING,
    PAPER,
    Box,
    Card,
    Row,
    Scene,
    SeatArea,
    Shape,
    Text,
    cross,
    polygon,
)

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
    """UP is above SIDE. In a line, the outcome that is `showing` is filled in, and a corner has the place."""
    shapes: list[Shape] = [BODY]
    for number, (way, outcome) in enumerate(zip(WAYS, card.split("/"), strict=True)):
        ink = INK if showing is None else PAPER if way == showing else FAINT
        shapes += _half(outcome, way, 3 + number * (HALF + 1), way == showing, ink)
    if place is not None:
        shapes += [Box(CARD_WIDTH - 16, 0, 16, 13, PAPER, 4, INK), Text(CARD_WIDTH - 8, 10, str(place), 9)]
    return tuple(shapes)


def _place(
    options: YourCallOptions, facts: Mapping[str, Any], seat: int, hand: Sequence[str] | None
) -> SeatArea:
    own = seat == facts["seat"]
    switching = seat == {"switch_own": facts["player"], "switch_commander": facts["commander"]}.get(
        facts["asked"]
    )
    line = [
        Card(f"{card}, showing {way}", card_art(card, way, place), (f"switch {place}",) * switching)
        for place, (card, way) in enumerate(facts["lines"][seat])
    ]
    held = [HIDDEN] * facts["hand_sizes"][seat]
    if hand is not None:
        held = [Card(card, card_art(card), (f"play {card}",) * own) for card in hand]
    rows = [Row("line", line), Row("hand", held)]
    if own and facts["asked"] == "pick":
        left = (Counter(options.deck) - Counter(facts["hand"])).elements()
        rows.append(Row("to pick from", [Card(card, card_art(card), (f"pick {card}",)) for card in left]))
    note = f"score {facts['scores'][seat]}, {facts['strikes'][seat]} of {options.strikes} strikes"
    return SeatArea(note + ", out" * (not facts["active"][seat]), [row for row in rows if row.cards])


def scene(
    options: YourCallOptions, views: Mapping[int, Mapping[str, Any]], seat: int, card_is_down: bool
) -> Scene:
    """`views` are the facts of the seats whose hands show, and `seat` is one of them."""
    facts = views[seat]
    down = views.get(facts["player"], {}).get("face_down")
    card = Card(down, card_art(down)) if down else HIDDEN if card_is_down else NOTHING
    notes = [f"round {facts['round']} (from 0) of {options.rounds}"]
    notes += [f"turn of seat {facts['player']}", f"seat {facts['commander']} calls"]
    seats = [
        _place(options, facts, other, views.get(other, {}).get("hand")) for other in range(options.players)
    ]
    return Scene(seats, [Row("face down", [card])], notes, QUESTION_WORDS.get(facts["asked"]))
