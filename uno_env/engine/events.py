"""A whole game's public events: kept as numbers, and named when they are read."""

import functools
import sys
from array import array
from collections.abc import Callable, Iterator
from typing import Any

from uno_env.core.structs import EVENT_COLUMNS
from uno_env.games.base import Game
from uno_env.games.history import events_since, named_event
from uno_env.games.story import Event

LONGEST_PLAIN_LIST = 128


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

    def events(self, state: Any, lazily: bool = False) -> list[Event]:
        """Every event up to `state`, in names."""
        self.note(state)
        length, name = len(self.codes) - (self.count - int(state["history_count"])), _namer(self.game)
        if lazily and length > LONGEST_PLAIN_LIST:
            return LazyList(length, lambda place: name(self.codes[place]).copy())
        return list(map(dict.copy, map(name, self.codes[:length])))


def _filling_first(name: str) -> Callable[..., Any]:
    def method(self: "LazyList", *arguments: Any, **keywords: Any) -> Any:
        for operand in (self, *arguments):
            if isinstance(operand, LazyList):
                operand.fill()
        return getattr(list, name)(self, *arguments, **keywords)

    return method


class LazyList(list[Any]):
    """A list whose length, items and slices cost only what they give. Any other use makes all its items.

    It is a `list` because bots pass their history to `json` and pandas.
    """

    def __init__(self, length: int, item: Callable[[int], Any]) -> None:
        self._unfilled: range | None = range(length)
        self._item = functools.cache(item)

    def fill(self) -> None:
        if places := self._unfilled:
            self._unfilled = None
            list.extend(self, map(self._item, places))

    def __len__(self) -> int:
        return len(self._unfilled) if self._unfilled else list.__len__(self)

    def __getitem__(self, index: Any) -> Any:
        if not self._unfilled:
            return list.__getitem__(self, index)
        found = self._unfilled[index]
        return list(map(self._item, found)) if isinstance(found, range) else self._item(found)

    def __reversed__(self) -> Iterator[Any]:
        return map(self._item, reversed(self._unfilled)) if self._unfilled else list.__reversed__(self)

    def __radd__(self, other: list[Any]) -> list[Any]:
        return other + self.copy()

    def __reduce_ex__(self, protocol: Any) -> Any:
        return list, (self.copy(),)


for _name in vars(list).keys() - vars(LazyList).keys() - {"__new__", "__getattribute__", "__class_getitem__"}:
    if callable(getattr(list, _name)):
        setattr(LazyList, _name, _filling_first(_name))
