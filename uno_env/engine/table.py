"""One seat's knowledge of one game, in plain names."""

import functools
import random
from typing import Any

from uno_env.games.base import Game


class Table:
    """What a bot's function gets. The game's facts (`seat`, `hand`, `scores`, ...) are its attributes."""

    def __init__(
        self,
        game: Game,
        facts: dict[str, Any],
        legal_moves: list[str],
        history: list[dict[str, Any]],
        key: int,
        memory: dict[Any, Any],
    ) -> None:
        self.__dict__.update(facts)
        self.game = game.name
        self.options = game.options
        self.legal_moves = legal_moves
        self.history = history
        """The whole game's public events, oldest first: dicts with `seat`, `kind`, `text` and more."""
        self.memory = memory
        """The bot's own dict. It lasts for this seat and game."""
        self._game, self._facts, self._key = game, facts, key

    def __getattr__(self, name: str) -> Any:
        known = ", ".join(key for key in self.__dict__ if not key.startswith("_"))
        raise AttributeError(f"a table has no {name!r}; it has {known}, rng")

    @functools.cached_property
    def rng(self) -> random.Random:
        """A generator for this decision, which gives the same numbers whenever the game is played again."""
        return random.Random(self._key)

    def __str__(self) -> str:
        lines = [f"Game: {self._game!r}", "", "So far:"]
        lines += [f"  {event['text']}" for event in self.history] or ["  nothing"]
        lines += ["", self._game.describe(self._facts), "", f"Legal moves: {', '.join(self.legal_moves)}"]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Table({self._game!r}, seat={self._facts['seat']})"
