"""A whole game's public events: kept as numbers, and named when they are read."""

import functools
import sys
from array import array
from collections.abc import Callable
from typing import Any

from uno_env.core.structs import EVENT_COLUMNS
from uno_env.games.base import Game
from uno_env.games.history import events_since, named_event
from uno_env.games.story import Event


@functools.lru_cache(maxsize=64)
def _namer(game: Game) -> Callable[[int], Event]:
    """Its dicts are shared, so hand out copies."""
    return functools.cache(lambda code: named_event(game, *code.to_bytes(len(EVENT_COLUMNS), sys.byteorder)))


class EventLog:
    """A state holds only its last 64 events, so a log must be shown one at least that often."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.codes = array("I")
        """The four bytes of each event. A log that began in mid-game lacks the first."""
        self.count = 0
        """How many events the game had had at the last of those."""

    def note(self, state: Any) -> None:
        """`state` is this game at some time, or a seat's knowledge of it."""
        if (count := int(state["history_count"])) > self.count:
            self.codes.frombytes(events_since(state, self.count).tobytes())
            self.count = count

    def note_codes(self, first: int, codes: "array[int]") -> None:
        """Take a stretch of another log of the whole game, which must leave no gap."""
        self.codes[first:], self.count = codes, first + len(codes)

    def events(self, state: Any) -> list[Event]:
        """Every event up to `state`, in names."""
        self.note(state)
        length = len(self.codes) - (self.count - int(state["history_count"]))
        return list(map(dict.copy, map(_namer(self.game), self.codes[:length])))
