"""One seat's knowledge of one game, in plain names."""

import functools
import random
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine.events import Event, EventLog
from uno_env.games.base import Game


class Table:
    """What a bot's function gets. The game's facts (`seat`, `hand`, `scores`, ...) are its attributes.

    Each is put into names when it is first read, so a bot pays only for what it uses.
    """

    def __init__(self, game: Game, known: Any, log: EventLog, legal_moves: list[str], key: int) -> None:
        self._game, self._known, self._log, self._key = game, known, log, key
        self.game = game.name
        self.legal_moves = legal_moves
        self.memory: dict[Any, Any] = {}
        """The bot's own dict. It lasts for this seat and game."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if (read := self._game.fact_readers.get(name)) is None:
            known = ", ".join(
                dict.fromkeys([*self._game.fact_readers, *(key for key in dir(self) if key[0] != "_")])
            )
            raise AttributeError(f"a table has no {name!r}; it has {known}")
        fact = self.__dict__[name] = read(self._known)
        return fact

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._game.fact_readers}

    @functools.cached_property
    def options(self) -> dict[str, Any]:
        return self._game.options

    @functools.cached_property
    def history(self) -> list[Event]:
        """The whole game's public events, oldest first: dicts with `seat`, `kind`, `text` and more."""
        return self._log.events(self._known, lazily=True)

    @functools.cached_property
    def rng(self) -> random.Random:
        """A generator for this decision, which gives the same numbers whenever the game is played again."""
        return random.Random(self._key)

    def __getstate__(self) -> dict[str, Any]:
        """The log stays behind, since it may hold the hidden cards."""
        return vars(self) | {"history": self.history, "_log": None}

    def __str__(self) -> str:
        facts = {name: getattr(self, name) for name in self._game.fact_readers}
        lines = [f"Game: {self._game!r}", "", "So far:"]
        lines += [f"  {event['text']}" for event in self.history] or ["  nothing"]
        lines += ["", self._game.describe(facts), "", f"Legal moves: {', '.join(self.legal_moves)}"]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"Table({self._game!r}, seat={self.seat})"


class Tables(NamedTuple):
    """What many tables are made of, but for their logs. It holds nothing that is hidden from a seat."""

    known: bytes
    """Each seat's knowledge. As an array it would be slow to pickle."""
    keys: list[int]
    names: list[str]
    """The legal moves of all tables, one after the other."""
    actions: list[int]
    starts: list[int]
    """Where each table's moves begin, and where the last end."""

    @classmethod
    def of(cls, game: Game, known: Array, action_mask: Array, keys: Array) -> "Tables":
        games, actions = np.divmod(np.flatnonzero(action_mask), game.action_count)
        names = game.namings[game.naming(known)[games], actions]
        starts = np.searchsorted(games, np.arange(len(known) + 1))
        return cls(known.tobytes(), keys.tolist(), names.tolist(), actions.tolist(), starts.tolist())

    def knowledge(self, game: Game) -> Array:
        return np.frombuffer(self.known, game.knowledge_dtype)

    def each(self, game: Game, logs: Iterable[EventLog]) -> Iterator[Table]:
        parts = zip(self.knowledge(game), logs, self.keys, pairwise(self.starts), strict=True)
        return (
            Table(game, known, log, self.names[start:end], key) for known, log, key, (start, end) in parts
        )

    def legal_moves(self, i: int) -> dict[str, int]:
        moves = slice(self.starts[i], self.starts[i + 1])
        return dict(zip(self.names[moves], self.actions[moves], strict=True))

    def action_of(self, i: int, name: str) -> int:
        """It raises a ValueError unless that is the very name of a legal move at table `i`."""
        return self.actions[self.names.index(name, self.starts[i], self.starts[i + 1])]
