"""What a seat may know, in names."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

from uno_env.core.interpreter import widened
from uno_env.core.structs import RUNNING
from uno_env.games.base import Game
from uno_env.games.your_call.cards import NO_CARD, WAYS
from uno_env.games.your_call.moves import QUESTIONS
from uno_env.games.your_call.options import Options
from uno_env.games.your_call.state import commander_of, is_active


def hand_of(options: Options, state: Any, seat: int) -> list[str]:
    counts = state["hand"][seat].tolist()
    return [name for card, name in enumerate(options.cards) for _ in range(counts[card])]


def lines_of(options: Options, state: Any) -> list[list[list[str]]]:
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


def facts(game: Game, options: Options, state: Any, seat: int) -> dict[str, Any]:
    players, player = options.players, int(state["player"])
    seats = Seats(game, state["strikes"].tolist())
    to_move = state["turn"] == seat and state["status"] == RUNNING
    own_card_is_down = seat == player and state["face_down"] != NO_CARD
    return {
        "seat": seat,
        "players": players,
        "asked": QUESTIONS[state["asked"]] if to_move else None,
        "round": int(state["round"]),
        "player": player,
        "commander": seats.commanders[player],
        "hand": hand_of(options, state, seat),
        "face_down": options.cards[state["face_down"]] if own_card_is_down else None,
        "hand_sizes": state["hand_size"][:players].tolist(),
        "lines": lines_of(options, state),
        "strikes": state["strikes"][:players].tolist(),
        "active": seats.active,
        "scores": state["score"][:players].tolist(),
    }
