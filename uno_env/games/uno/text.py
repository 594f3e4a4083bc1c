"""A game as plain text: one seat's knowledge, or the whole table."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

QUESTION_WORDS = {
    "turn": "take a turn",
    "drawn": "play the drawn card or keep it",
    "color": "name a colour",
    "answer": "answer the penalty",
    "swap": "choose a hand to swap with",
    "uno": "call uno",
    "catch": "catch a missed call",
    "jump_in": "jump in",
}


def _cards(faces: Sequence[str | None], backs: Sequence[str | None] | None = None) -> str:
    """Known cards by name, and each run of unknown ones by its length."""
    if backs is not None:
        faces = [
            f"{face or '?'} (back: {back or '?'})" if face or back else None
            for face, back in zip(faces, backs, strict=True)
        ]
    parts: list[str] = []
    for unknown, run in groupby(faces, key=lambda name: name is None):
        names = list(map(str, run))
        parts += [f"{len(names)} unknown"] if unknown else names
    return ", ".join(parts) or "empty"


def _standing(top: str, known: Mapping[str, Any]) -> list[str]:
    notes = [f"colour {known['color'] or 'not named'}"]
    notes += ["clockwise" if known["direction"] == 1 else "anticlockwise"]
    notes += [f"{known['side']} side"] if "side" in known else []
    notes += [f"{known['penalty']} to draw"] if known["penalty"] else []
    notes += [f"played on {known['color_before']}"] if known["color_before"] else []
    return [
        f"Round {known['round']}, dealt by seat {known['dealer']}",
        f"Top card: {top} ({', '.join(notes)})",
    ]


def _pile(facts: Mapping[str, Any], name: str, shown: int | None) -> str:
    faces, backs = facts[f"{name}_pile"], facts.get(f"{name}_backs")
    size = "" if shown is None else f" ({len(faces)} cards)"
    more = ", ..." * (len(faces[:shown]) < len(faces))
    return f"{name.title()} pile{size}, top first: {_cards(faces[:shown], backs and backs[:shown])}{more}"


def describe(facts: Mapping[str, Any], whole_piles: bool) -> str:
    partner = "" if facts["partner"] is None else f", and your partner is seat {facts['partner']}"
    lines = [f"You are seat {facts['seat']} of {facts['players']}{partner}.", *_standing(facts["top"], facts)]
    for seat, hand in enumerate(facts["hands"]):
        owner = "Your hand" if seat == facts["seat"] else f"Seat {seat}"
        cards = _cards(hand, facts["backs"][seat] if "backs" in facts else None)
        lines.append(f"{owner} ({len(hand)} cards, score {facts['scores'][seat]}): {cards}")
    lines += [_pile(facts, name, None if whole_piles else 1) for name in ("discard", "draw")]
    if facts["drawn"]:
        lines.append(f"You drew {facts['drawn']}.")
    if facts["asked"]:
        lines.append(f"You are asked to {QUESTION_WORDS[facts['asked']]}.")
    return "\n".join(lines)


def render_text(position: Mapping[str, Any]) -> str:
    lines = _standing(position["discard_pile"][0], position)
    lines.append(f"Draw pile: {len(position['draw_pile'])}, discard pile: {len(position['discard_pile'])}")
    for seat, hand in enumerate(position["hands"]):
        marker = ">" if seat == position["turn"] and not position["over"] else " "
        lines.append(
            f"{marker} seat {seat} ({len(hand)} cards, score {position['scores'][seat]}): {_cards(hand)}"
        )
    asked = f"Seat {position['turn']} is asked to {QUESTION_WORDS[position['asked']]}."
    return "\n".join([*lines, "The game is over." if position["over"] else asked])
