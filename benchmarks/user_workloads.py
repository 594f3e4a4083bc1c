"""Work that is timed as users meet it: bots in Python, tournaments, ratings and records."""

import tempfile
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

import training
import uno_env
from benchmarks import plain_bot
from benchmarks.timing import Work
from training.evaluation.ratings import rate
from training.tournament import tournament
from uno_env.replays.records import decisions

BOT_FILE = f"{plain_bot.__file__}:choose"


def win_rate(agent: Any, opponent: Any, game: str, games: int) -> Work:
    return lambda: training.win_rate(agent, opponent, game, games).games


def whole_tournament(agent: str, opponent: str, game: str, games: int) -> Work:
    """All of the command's work: starting the bots, the games, `games.csv`, the ratings and the report."""

    def work() -> int:
        with tempfile.TemporaryDirectory() as folder:
            tournament({"one": agent, "other": opponent}, game, games=games, out=folder, progress=False)
        return games

    return work


def long_games(moves: int) -> Work:
    """The decisions of a function bot, in games that it draws out to this length."""

    def work() -> int:
        asked: list[None] = []

        def counted(table: uno_env.Table) -> str:
            asked.append(None)
            return plain_bot.stall(table)

        training.win_rate(counted, counted, "classic", 16, max_moves=moves)
        return len(asked)

    return work


def ratings(agents: int, deals: int = 500) -> Work:
    """The pairings of a round robin, between agents whose strengths are normal."""
    rng, pairings = np.random.default_rng(0), list(combinations(range(agents), 2))
    first, second = rng.normal(size=agents)[np.transpose(pairings)]
    scores = rng.binomial(2, expit(first - second)[:, None], (len(pairings), deals)) / 2

    def work() -> int:
        rate(pairings, scores, np.ones(deals), rotations=2)
        return len(pairings)

    return work


class Records:
    """The bytes of a file of Flip records."""

    def __init__(self, games: int = 2000) -> None:
        self._folder = tempfile.TemporaryDirectory()
        tournament(
            ["heuristic", "random"], "flip", games=games, records=True, out=self._folder.name, progress=False
        )
        self.path, self.games = Path(self._folder.name, "records.jsonl"), games
        self._some = list(uno_env.read_records(self.path))[:100]

    def as_arrays(self) -> int:
        uno_env.load_arrays(self.path)
        return self.path.stat().st_size

    def one_by_one(self) -> int:
        for record in self._some:
            for env, _ in decisions(record):
                env.last()
        return self.path.stat().st_size * len(self._some) // self.games
