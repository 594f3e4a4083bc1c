"""The names of actions, of the questions that a seat can be asked, and of public events."""

import re
from collections.abc import Sequence
from typing import Any

from uno_env.games.your_call.cards import WAYS, card_name
from uno_env.inputs.checks import InputError

QUESTIONS = ("pick", "play", "call", "switch_own", "switch_commander")
ASK_PICK, ASK_PLAY, ASK_CALL, ASK_SWITCH_OWN, ASK_SWITCH_COMMANDER = range(len(QUESTIONS))

HABITS = {
    "calls up": "the share of its calls that were `up`",
    "risky picks": "the share of its picks that had a strike on one side",
}
CALLS_UP, RISKY_PICKS = range(len(HABITS))

EVENTS = {
    "none": "padding before the first event",
    "round": "a round starts; value: its number",
    "play": "the seat plays a card face down",
    "call": "detail: 0 for up, 1 for side",
    "show": "the card joins the seat's line; value: its number; detail: the way that it shows",
    "switch": "value: the place; detail: the seat whose line it is",
    "out": "the seat has reached the limit of strikes",
}
STARTED, PLAYED, CALLED, SHOWN, SWITCHED, WENT_OUT = range(1, len(EVENTS))


def action_names(cards: Sequence[str], hand_size: int) -> list[str]:
    return [
        *(f"pick {card}" for card in cards),
        *(f"play {card}" for card in cards),
        *(f"call {way}" for way in WAYS),
        *(f"switch {place}" for place in range(hand_size)),
    ]


def moves_named(phrase: str) -> tuple[str, ...]:
    """The moves of which the whole phrase is a name. A card is picked or played, whichever is asked."""
    if call := re.fullmatch(r"(?:call )?(up|side)", phrase):
        return (f"call {call[1]}",)
    if switch := re.fullmatch(r"(?:switch|turn) (?:card |place )?(\d+)", phrase):
        return (f"switch {switch[1]}",)
    try:
        card = card_name(re.sub(r"^(?:(?:pick|play) )?(?:(?:the|a|my) )?| card$", "", phrase))
    except InputError:
        return ()
    return f"pick {card}", f"play {card}"


def name_event(cards: Sequence[str], seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
    if kind == STARTED:
        return {"round": value, "text": f"round {value} starts"}
    if kind == CALLED:
        return {"way": WAYS[detail], "text": f"seat {seat} calls {WAYS[detail]}"}
    if kind == SHOWN:
        card, outcome = cards[value], cards[value].split("/")[detail]
        text = f"seat {seat}'s card is {card}, and shows {outcome}"
        return {"card": card, "way": WAYS[detail], "outcome": outcome, "text": text}
    if kind == SWITCHED:
        text = f"seat {seat} turns card {value} of seat {detail}'s line"
        return {"place": value, "target": detail, "text": text}
    return {"text": f"seat {seat} {'plays a card face down' if kind == PLAYED else 'is out'}"}
