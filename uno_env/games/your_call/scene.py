"""The table as a scene, from facts alone: a picture cannot show more than they hold."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from uno_env.games.your_call.art import card_art
from uno_env.games.your_call.options import YourCallOptions
from uno_env.games.your_call.text import QUESTION_WORDS
from uno_env.pictures.scene import HIDDEN, NOTHING, Card, Row, Scene, SeatArea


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
