"""What a seat may know, in names."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from uno_env.core.interpreter import widened
from uno_env.core.structs import NOBODY, Array
from uno_env.games.base import FactReaders, Game
from uno_env.games.your_call.cards import NO_CARD, WAYS
from uno_env.games.your_call.moves import QUESTIONS
from uno_env.games.your_call.options import YourCallOptions
from uno_env.games.your_call.state import commander_of, is_active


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
