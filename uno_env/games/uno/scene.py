"""The table as a scene, from facts alone: a picture cannot show more than they hold."""

from collections.abc import Mapping
from typing import Any

from uno_env.games.uno.art import card_art, color_art
from uno_env.games.uno.cards import Deck
from uno_env.games.uno.text import QUESTION_WORDS
from uno_env.pictures.scene import HIDDEN, NOTHING, Card, Row, Scene, SeatArea, counted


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
