"""The one definition of a win rate."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

import uno_env
from agents.names import load_player
from training.evaluation.duplicate import (
    GAMES_AT_ONCE,
    deals_for,
    seat_games,
    shares,
)
from training.evaluation.intervals import Tally
from uno_env.engine.seating import team_count
from uno_env.inputs.checks import whole_number


@dataclass(frozen=True)
class WinRate:
    win_rate: float
    low: float
    high: float
    """`low` and `high` bound it at 95%, over deals."""
    games: int
    truncated: int
    even_share: float
    """What an agent scores against copies of itself."""

    @classmethod
    def of(cls, tally: Tally, games: int, truncated: int, game: uno_env.Game) -> "WinRate":
        return cls(tally.mean, *tally.interval(), games, truncated, 1 / team_count(game))

    @classmethod
    def from_summary(cls, entry: dict[str, Any]) -> "WinRate":
        return cls(**{field.name: entry[field.name] for field in fields(cls)})

    def __float__(self) -> float:
        return self.win_rate

    def __str__(self) -> str:
        notes = [f"{self.low:.1%} to {self.high:.1%}", f"{self.games:,} games"]
        notes += [f"{self.truncated:,} truncated"] if self.truncated else []
        notes += [f"even share {self.even_share:.1%}"] if self.even_share != 0.5 else []
        return f"{self.win_rate:.1%} ({', '.join(notes)})"


def win_rate(
    agent: Any,
    opponent: Any = "random",
    game: str | uno_env.Game = "classic",
    games: int = 20_000,
    seed: int = 0,
    *,
    threads: int = 1,
    **options: Any,
) -> WinRate:
    """How often `agent`, in one seat or team, beats copies of `opponent`. Both are names or objects.

    The deals are fixed beforehand, and each is played out once for each rotation of the seats, so `games`
    is rounded up to whole deals. `threads` changes no result. `options` are the game's.
    """
    game = uno_env.load_game(game, **options)
    deals = deals_for(game, whole_number("games", games, 1))
    pair = [load_player(agent, seed), load_player(opponent, seed)]
    tally, truncated, seatings = Tally(), 0, team_count(game)
    at_once = deals_for(game, GAMES_AT_ONCE)
    for first in range(0, deals, at_once):
        numbers = np.arange(first * seatings, min(first + at_once, deals) * seatings)
        seating = seat_games(game, pair, seed, numbers, threads=threads)
        seating.play()
        outcome = seating.decided_outcome()
        tally.add(shares(game, numbers, outcome.winners).reshape(-1, seatings).mean(axis=1))
        truncated += int(outcome.truncated.sum())
    return WinRate.of(tally, deals * seatings, truncated, game)
