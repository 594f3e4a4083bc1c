"""A game as plain text: one seat's knowledge, the whole table, and the rules in force."""

from collections.abc import Iterator, Mapping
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


ABILITIES = {
    "double": "`double` scores the number just before it in the line again.",
    "switch_own": "After `switch_own` you must `switch` a card of your own line to its other outcome.",
    "switch_commander": "After `switch_commander` you must `switch` a card of your commander's line.",
}


def paragraphs(options: YourCallOptions) -> Iterator[str]:
    outcomes = {outcome for card in options.cards for outcome in card.split("/")}
    rounds = f"{options.rounds} rounds" if options.rounds > 1 else "one round"
    yield (
        f"This is Your Call for {options.players} seats. The highest score after {rounds} wins. Every card "
        "has two outcomes, written UP/SIDE, and all seats have the same deck."
    )
    yield (
        f"At the start of a round, `pick` a secret hand of {options.hand_size} from your deck, one card at a "
        "time. On your turn, `play` one face down. Your commander, the next seat that is still in, must "
        "`call` up or side without seeing it. The card joins your line, and shows the outcome that was "
        "called. When all cards are played, each seat scores the numbers in its line. All cards go back."
    )
    if "strike" in outcomes:
        yield (
            f"A `strike` stays for the whole game. With {options.strikes} of them you are out: you score "
            "nothing in that round or later, but keep your earlier points and can still win."
        )
    abilities = [meaning for outcome, meaning in ABILITIES.items() if outcome in outcomes]
    if outcomes & {"switch_own", "switch_commander"}:
        abilities.append(
            "Places in a line count from 0, and a card with a switch on it cannot be turned. A strike that "
            "is turned up counts, and one that is turned away is taken back."
        )
    if abilities:
        yield " ".join(abilities)
