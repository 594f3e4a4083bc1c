"""One seat's knowledge of one game, in plain names."""

import functools
import random
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine.events import EventLog
from uno_env.engine.notes import Note, extended
from uno_env.engine.replies import REQUEST, answered_moves
from uno_env.games.base import Game
from uno_env.games.story import Event
from uno_env.inputs.checks import whole_number


class Table:
    """What a bot's function gets. The game's facts (`seat`, `hand`, `scores`, ...) are its attributes.

    Each is put into names when it is first read, so a bot pays only for what it uses.
    """

    rejected: tuple[str, ...] = ()
    """When a bot is asked again: why each of its answers to this decision was refused."""
    noted: Note | None = None
    """Not part of the interface: what `note` has been given."""

    def __init__(
        self, game: Game, known: Any, log: EventLog, legal_moves: list[str], key: int, game_id: int
    ) -> None:
        self._game, self._known, self._log = game, known, log
        self.key = key
        """Not part of the interface: this decision's random key."""
        self.game, self.game_id = game.name, game_id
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
        return self._log.events(self._known)

    @functools.cached_property
    def rng(self) -> random.Random:
        """A generator for this decision, which gives the same numbers whenever the game is played again."""
        return random.Random(self.key)

    def __getstate__(self) -> dict[str, Any]:
        """The log stays behind, since it may hold the hidden cards."""
        return vars(self) | {"history": self.history, "_log": None}

    @property
    def rules(self) -> str:
        """These rules in plain words, with only the options in force."""
        return "\n\n".join(self._game.rulebook())

    def prompt(self, events: int = 20) -> str:
        """The rules, the last `events`, the table and the legal moves. It does not grow with the game."""
        request = REQUEST if self.legal_moves else "You have no move to make."
        return f"{self.rules}\n\n{self.situation(events)}\n{request}"

    def situation(self, events: int) -> str:
        """Not part of the interface: the part of a prompt that changes."""
        recent = self.history[max(len(self.history) - whole_number("events", events, 0), 0) :]
        story = ["Recent events:", *(f"  {event['text']}" for event in recent), ""] if recent else []
        return "\n".join([*story, *self._question(whole_piles=False)])

    def find_move(self, text: str | None) -> str | None:
        """The legal move that a reply marks as its answer, or that is all it says. Otherwise None."""
        moves = answered_moves(text or "", functools.partial(self._game.moves_named, self._known))
        return next((move for move in moves if move in self.legal_moves), None)

    def note(self, /, **data: Any) -> None:
        """Keep tokens, cost or reasoning beside this move in a tournament's record, and sum the numbers."""
        self.noted = extended(self.noted or {}, data)

    def _question(self, whole_piles: bool) -> list[str]:
        facts = {name: getattr(self, name) for name in self._game.fact_readers}
        refusals = [f"Your answer was refused: {reason}." for reason in self.rejected]
        moves = f"Legal moves: {', '.join(self.legal_moves) or 'none'}"
        return [self._game.describe(facts, whole_piles), "", *refusals, moves]

    def __str__(self) -> str:
        story = [f"  {event['text']}" for event in self.history] or ["  nothing"]
        return "\n".join([f"Game: {self._game!r}", "", "So far:", *story, "", *self._question(True)])

    def __repr__(self) -> str:
        return f"Table({self._game!r}, seat={self.seat})"


class Tables(NamedTuple):
    """What many tables are made of, but for their logs. It holds nothing that is hidden from a seat."""

    known: bytes
    """Each seat's knowledge. As an array it would be slow to pickle."""
    keys: list[int]
    game_ids: list[int]
    names: list[str]
    """The legal moves of all tables, one after the other."""
    actions: list[int]
    starts: list[int]
    """Where each table's moves begin, and where the last end."""

    @classmethod
    def of(cls, game: Game, known: Array, action_mask: Array, keys: Array, game_ids: Array) -> "Tables":
        games, actions = np.divmod(np.flatnonzero(action_mask), game.action_count)
        names = game.namings[game.naming(known)[games], actions]
        starts = np.searchsorted(games, np.arange(len(known) + 1))
        return cls(known.tobytes(), *(part.tolist() for part in (keys, game_ids, names, actions, starts)))

    def knowledge(self, game: Game) -> Array:
        return np.frombuffer(self.known, game.knowledge_dtype)

    def each(self, game: Game, logs: Iterable[EventLog]) -> Iterator[Table]:
        parts = zip(self.knowledge(game), logs, self.keys, self.game_ids, pairwise(self.starts), strict=True)
        return (
            Table(game, known, log, self.names[start:end], key, game_id)
            for known, log, key, game_id, (start, end) in parts
        )

    def legal_moves(self, i: int) -> dict[str, int]:
        moves = slice(self.starts[i], self.starts[i + 1])
        return dict(zip(self.names[moves], self.actions[moves], strict=True))

    def action_of(self, i: int, name: str) -> int:
        """It raises a ValueError unless that is the very name of a legal move at table `i`."""
        return self.actions[self.names.index(name, self.starts[i], self.starts[i + 1])]
