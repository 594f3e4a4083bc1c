"""Action numbers, the questions that a seat can be asked, and public events, with their names."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from uno_env.core.structs import MAX_SEATS
from uno_env.games.positions import UNKNOWN
from uno_env.games.uno.cards import (
    COLORED_FACES,
    COLORS,
    FACES,
    NO_COLOR,
    RANKS,
    WILD,
    WILD_DRAW,
    Deck,
    Side,
    color_spellings,
)

# Playing a coloured face is the action with that face's number.
PLAY_WILD = COLORED_FACES  # plus the colour named
PLAY_WILD_DRAW = PLAY_WILD + COLORS
NAME_COLOR = PLAY_WILD_DRAW + COLORS
DRAW, PASS, ACCEPT, CHALLENGE, UNO, CATCH, SWAP = range(NAME_COLOR + COLORS, NAME_COLOR + COLORS + 7)
ACTIONS = SWAP + MAX_SEATS - 1  # SWAP is with the next seat in order of play, SWAP + 1 with the one after

_WORDS = {DRAW: "draw", PASS: "pass", ACCEPT: "accept", CHALLENGE: "challenge", UNO: "uno", CATCH: "catch"}

COLOR_ACTIONS = np.array(
    [
        [
            *range(color * RANKS, (color + 1) * RANKS),
            PLAY_WILD + color,
            PLAY_WILD_DRAW + color,
            NAME_COLOR + color,
        ]
        for color in range(COLORS)
    ]
)

QUESTIONS = ("turn", "drawn", "color", "answer", "swap", "uno", "catch", "jump_in")
ASK_TURN, ASK_DRAWN, ASK_COLOR, ASK_ANSWER, ASK_SWAP, ASK_UNO, ASK_CATCH, ASK_JUMP_IN = range(len(QUESTIONS))

HABITS = {
    "bluffs": "the share of its wild draws that it played while holding the colour in force",
    "challenges": "the share of the wild draws that it could challenge, and did",
}
BLUFFS, CHALLENGES = range(len(HABITS))

EVENTS = {
    "none": "padding before the first event",
    "deal": "the seat deals a round",
    "show": "a face comes to the top unplayed, as the first card or after a flip; value: the face",
    "play": "value: the face; detail: the colour then in force",
    "draw": "the seat moves `draw`; value: how many cards; detail: the colour that it drew on",
    "penalty": "the seat is made to draw; value: how many cards",
    "pass": "a `pass` that all can see: with nothing to draw, or instead of `uno` or `catch`",
    "color": "detail: the colour named",
    "accept": "the seat accepts a penalty",
    "challenge": "value: 1 if the player was guilty; detail: the player's seat",
    "swap": "value: the other seat",
    "rotate": "every hand moves on",
    "uno": "the seat calls",
    "catch": "value: the seat caught",
    "shuffle": "the discards become the draw pile",
    "out": "the seat has played its last card",
    "blocked": "no seat can play or draw; the seat has the fewest points in hand, or is nobody after a tie",
}
(
    DEALT,
    SHOWN,
    PLAYED,
    DREW,
    PENALISED,
    PASSED,
    NAMED,
    ACCEPTED,
    CHALLENGED,
    SWAPPED,
    ROTATED,
    CALLED,
    CAUGHT,
    SHUFFLED,
    WENT_OUT,
    BLOCKED,
) = range(1, len(EVENTS))

_PLAIN_EVENTS = {
    DEALT: "seat {} deals",
    PASSED: "seat {} passes",
    ACCEPTED: "seat {} accepts",
    ROTATED: "every hand moves on",
    CALLED: "seat {} calls uno",
    SHUFFLED: "the discards are shuffled into a new draw pile",
    WENT_OUT: "seat {} goes out",
}


def name_on_side(deck: Deck, side: int, action: int) -> str:
    """The name of any action but a swap."""
    names, colors = deck.sides[side].names, deck.sides[side].colors
    if action < PLAY_WILD:
        return f"play {names[action]}"
    if action < NAME_COLOR:
        return f"play {names[WILD if action < PLAY_WILD_DRAW else WILD_DRAW]} {colors[action % COLORS]}"
    return f"color {colors[action - NAME_COLOR]}" if action < DRAW else _WORDS[action]


def action_names(deck: Deck) -> list[str]:
    sides = range(len(deck.sides))
    names = [" / ".join(dict.fromkeys(name_on_side(deck, side, a) for side in sides)) for a in range(SWAP)]
    return names + [f"swap +{steps}" for steps in range(1, MAX_SEATS)]


def namings(deck: Deck, players: int) -> list[list[str]]:
    """Every action's name, for each side, seat to move and direction. A swap names the other seat."""

    def swap(seat: int, direction: int, steps: int) -> str:
        return f"swap {(seat + steps * direction) % players}" if steps < players else f"swap +{steps}"

    plain = [[name_on_side(deck, side, action) for action in range(SWAP)] for side in range(len(deck.sides))]
    return [
        names + [swap(seat, direction, steps) for steps in range(1, MAX_SEATS)]
        for names, seat, direction in product(plain, range(players), (1, -1))
    ]


def naming(players: int, states: Any) -> Any:
    """Which of the `namings` is in force."""
    return (states["side"] * players + states["turn"]) * 2 + (states["direction"] < 0)


_SAID = {word: word for word in _WORDS.values()} | {
    "draw a card": "draw",
    "draw card": "draw",
    "call uno": "uno",
}
_SWAP = re.compile(r"swap (?:hands )?(?:with )?(?:seat )?(\d)")
_COLOR = re.compile(r"(?:(?:colou?r:?|name|pick|call) )?(\w{2,})|colou?r (\w)")
_BEFORE_CARD = re.compile(r"^(?:(?:play|pick) )?(?:(?:the|a|my) )?")
_WILD_AND_COLOR = re.compile(r"(.+?)[ ,(]+(\w+)\)?")
_NAMING = re.compile(r"[ ,(]+(?:(?:and )?(?:i )?(?:choose|choosing|name|naming|pick|call)|colou?r:?)$")


def moves_named(deck: Deck, side: int, phrase: str) -> tuple[str, ...]:
    """The move of which the whole phrase is a name, with its card in any spelling that a position takes."""
    in_play = deck.sides[side]
    if phrase in _SAID:
        return (_SAID[phrase],)
    if swap := _SWAP.fullmatch(phrase):
        return (f"swap {swap[1]}",)
    if (said := _COLOR.fullmatch(phrase)) and (color := _color_named(in_play, said[1] or said[2])):
        return (f"color {color}",)
    card = _BEFORE_CARD.sub("", phrase)
    if deck.two_sided and len(faces := card.split("/")) == 2:
        back = faces[1 - side].strip()
        if back == UNKNOWN or deck.sides[1 - side].face(back) is not None:
            card = faces[side].strip()
    if (face := in_play.face(card)) is not None and face < WILD:
        return (f"play {in_play.names[face]}",)
    # "wild colour pink" may be either of the dark side's wilds, and then it names neither.
    readings = {
        f"play {in_play.names[wild]} {color}"
        for wild_text, color_text in _wilds_and_colors(card)
        if (wild := in_play.face(wild_text)) in (WILD, WILD_DRAW)
        and (color := _color_named(in_play, color_text))
    }
    return tuple(readings) if len(readings) == 1 else ()


def _wilds_and_colors(card: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a text into a wild and a colour: `blue wild`, `wild blue`, `wild, choose blue`."""
    first, _, rest = card.partition(" ")
    yield rest, first
    if parts := _WILD_AND_COLOR.fullmatch(card):
        yield parts[1], parts[2]
        yield _NAMING.sub("", parts[1]), parts[2]


def _color_named(side: Side, text: str) -> str | None:
    color = color_spellings(side.colors).get(text)
    return None if color is None else side.colors[color]


def name_event(deck: Deck, seat: int | None, kind: int, value: int, detail: int) -> dict[str, Any]:
    """Events number the faces and colours of the dark side after those of the light side."""
    if kind in (SHOWN, PLAYED):
        face = deck.sides[value // FACES].names[value % FACES]
        if kind == SHOWN:
            return {"face": face, "text": f"{face} is turned up"}
        color = _color_name(deck, detail)
        named = f" and names {color}" if value % FACES >= WILD else ""
        return {"face": face, "color": color, "text": f"seat {seat} plays {face}{named}"}
    if kind == DREW:
        color = _color_name(deck, detail)
        return {"count": value, "color": color, "text": f"seat {seat} draws {value} on {color}"}
    if kind == PENALISED:
        return {"count": value, "text": f"seat {seat} has to draw {value}"}
    if kind == NAMED:
        color = _color_name(deck, detail)
        return {"color": color, "text": f"seat {seat} names {color}"}
    if kind == CHALLENGED:
        text = f"seat {seat} challenges seat {detail}, which was {'guilty' if value else 'innocent'}"
        return {"target": detail, "guilty": bool(value), "text": text}
    if kind in (SWAPPED, CAUGHT):
        verb = "swaps hands with" if kind == SWAPPED else "catches"
        return {"target": value, "text": f"seat {seat} {verb} seat {value}"}
    if kind == BLOCKED:
        result = "it is a tie" if seat is None else f"seat {seat} wins it with the fewest points"
        return {"text": f"the round is blocked, and {result}"}
    return {"text": _PLAIN_EVENTS.get(kind, "").format(seat)}


def color_name(deck: Deck, side: int, color: int) -> str | None:
    return None if color == NO_COLOR else deck.sides[side].colors[color]


def _color_name(deck: Deck, number: int) -> str:
    return deck.sides[number // COLORS].colors[number % COLORS]
