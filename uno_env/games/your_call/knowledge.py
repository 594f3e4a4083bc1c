"""What a seat may know: in numbers, and as facts with names."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np

from uno_env.core.common_rules import know_the_basics, write_row
from uno_env.core.interpreter import widened
from uno_env.core.kernels import kernel
from uno_env.core.structs import NOBODY, Array, Int8, Knowledge
from uno_env.games.base import FactReaders, Game
from uno_env.games.your_call.cards import MAX_CARDS, NO_CARD, WAYS
from uno_env.games.your_call.moves import QUESTIONS
from uno_env.games.your_call.options import MAX_PLAYERS, YourCallOptions, YourCallRules
from uno_env.games.your_call.state import YourCallState, commander_of, is_active


class YourCallKnowledge(Knowledge):
    asked: Int8
    round: Int8
    player: Int8
    commander: Int8
    face_down: Int8
    active: Int8  # a set of seats
    hand_size: Annotated[Array, np.int8, MAX_PLAYERS]
    line_size: Annotated[Array, np.int8, MAX_PLAYERS]
    strikes: Annotated[Array, np.int16, MAX_PLAYERS]
    hand: Annotated[Array, np.uint8, MAX_CARDS]  # the seat's own
    line: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]
    way: Annotated[Array, np.int8, (MAX_PLAYERS, MAX_CARDS)]


@kernel
def know(game: YourCallState, rules: YourCallRules, seat: int, known: YourCallKnowledge) -> None:
    """`known` starts as zeros."""
    know_the_basics(game, seat, known)
    if known.turn != NOBODY:
        known.asked = game.asked
    known.round, known.player = game.round, game.player
    known.commander = commander_of(game, rules, game.player)
    known.face_down = game.face_down if seat == game.player else NO_CARD
    write_row(known.hand, 0, game.hand[seat])
    for other in range(rules.players):
        known.active |= is_active(game, rules, other) << other
        known.strikes[other] = game.strikes[other]
        known.hand_size[other], known.line_size[other] = game.hand_size[other], game.line_size[other]
        for place in range(game.line_size[other]):
            known.line[other, place] = game.line[other, place]
            known.way[other, place] = game.way[other, place]


def hand_of(options: YourCallOptions, copies: Array) -> list[str]:
    return [name for name, count in zip(options.cards, copies.tolist(), strict=False) for _ in range(count)]


def lines_of(options: YourCallOptions, state: Any) -> list[list[list[str]]]:
    names, cards, ways = options.cards, state["line"].tolist(), state["way"].tolist()
    return [
        [[names[cards[seat][place]], WAYS[ways[seat][place]]] for place in range(state["line_size"][seat])]
        for seat in range(options.players)
    ]


class Seats:
    """Which seats are active with these strikes, and who calls for each, by the kernels' own rules."""

    def __init__(self, game: Game, strikes: Sequence[int]) -> None:
        state: Any = SimpleNamespace(strikes=strikes)
        rules = widened(game.rules[0])
        self.active = [bool(is_active(state, rules, seat)) for seat in range(game.players)]
        self.commanders = [int(commander_of(state, rules, seat)) for seat in range(game.players)]

    def player_under(self, commander: int) -> int | None:
        """The first active seat that `commander` calls for."""
        return next((s for s, its in enumerate(self.commanders) if self.active[s] and its == commander), None)


def readers(options: YourCallOptions) -> FactReaders:
    players = options.players
    return {
        "seat": lambda known: int(known["seat"]),
        "players": lambda known: players,
        "asked": lambda known: None if known["turn"] == NOBODY else QUESTIONS[known["asked"]],
        "round": lambda known: int(known["round"]),
        "player": lambda known: int(known["player"]),
        "commander": lambda known: int(known["commander"]),
        "hand": lambda known: hand_of(options, known["hand"]),
        "face_down": lambda known: (
            None if known["face_down"] == NO_CARD else options.cards[known["face_down"]]
        ),
        "hand_sizes": lambda known: known["hand_size"][:players].tolist(),
        "lines": lambda known: lines_of(options, known),
        "strikes": lambda known: known["strikes"][:players].tolist(),
        "active": lambda known: [bool(known["active"] >> seat & 1) for seat in range(players)],
        "scores": lambda known: known["score"][:players].tolist(),
    }
