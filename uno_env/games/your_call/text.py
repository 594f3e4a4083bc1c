"""A game as plain text: one seat's knowledge, or the whole table."""

from collections.abc import Mapping
from typing import Any

from uno_env.games.your_call.cards import WAYS
from uno_env.games.your_call.options import YourCallOptions

QUESTION_WORDS = {
    "pick": "pick a card",
    "play": "play a card face down",
    "call": "call up or side",
    "switch_own": "turn a card of the own line",
    "switch_commander": "turn a card of the commander's line",
}


def _seat_lines(options: YourCallOptions, known: Mapping[str, Any], seat: int) -> list[str]:
    strikes = known["strikes"][seat]
    shown = [f"{card.split('/')[WAYS.index(way)]} ({card})" for card, way in known["lines"][seat]]
    out = ", out" if strikes >= options.strikes else ""
    return [
        f"seat {seat} (score {known['scores'][seat]}, {strikes} of {options.strikes} strikes{out})",
        f"    line: {', '.join(shown) or 'empty'}",
    ]


def describe(options: YourCallOptions, facts: Mapping[str, Any]) -> str:
    lines = [
        f"You are seat {facts['seat']} of {facts['players']}.",
        f"Round {facts['round']} (from 0) of {options.rounds}.",
        f"Each seat's deck, as UP/SIDE: {', '.join(options.deck)}",
        f"It is the turn of seat {facts['player']}, whose commander is seat {facts['commander']}.",
    ]
    for seat in range(options.players):
        lines += [*_seat_lines(options, facts, seat), f"    cards in hand: {facts['hand_sizes'][seat]}"]
    lines.append(f"Your hand: {', '.join(facts['hand']) or 'empty'}")
    if facts["face_down"]:
        lines.append(f"Your face-down card: {facts['face_down']}")
    if facts["asked"]:
        lines.append(f"You are asked to {QUESTION_WORDS[facts['asked']]}.")
    return "\n".join(lines)


def render_text(options: YourCallOptions, position: Mapping[str, Any]) -> str:
    lines = [f"Round {position['round']} (from 0) of {options.rounds}"]
    for seat, hand in enumerate(position["hands"]):
        title, line = _seat_lines(options, position, seat)
        marker = ">" if seat == position["turn"] and not position["over"] else " "
        lines += [f"{marker} {title}", line, f"    hand: {', '.join(hand) or 'empty'}"]
    if position["face_down"]:
        lines.append(f"Face down, from seat {position['player']}: {position['face_down']}")
    asked = f"Seat {position['turn']} is asked to {QUESTION_WORDS[position['asked']]}."
    return "\n".join([*lines, "The game is over." if position["over"] else asked])
