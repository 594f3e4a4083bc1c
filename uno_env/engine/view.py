"""What a seat may know, and the Agent protocol."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np

from uno_env.core import loop
from uno_env.core.structs import Array
from uno_env.engine import kernel_calls
from uno_env.engine.picture import Picture
from uno_env.engine.table import Table
from uno_env.engine.transcript import Transcript
from uno_env.games.base import Game
from uno_env.games.history import events_since, name_events, recent_events
from uno_env.inputs.checks import numbers_below, seed_key, whole_number

if TYPE_CHECKING:
    from uno_env.engine.batching import Batch

_key_of_seed = functools.lru_cache(maxsize=256, typed=True)(seed_key)


class View:
    """What one seat may know in each of some games. It keeps showing that moment when the games move on.

    Each part is worked out when it is first read, so an agent pays only for what it uses.
    """

    def __init__(
        self,
        game: Game,
        records: Array,
        rows: Array,
        seats: Array,
        transcript: Callable[[int, bool], Transcript | None] | None,
    ) -> None:
        self.game = game
        """The rules: `name`, `options`, `players`, `layout`, `action_count`, ..."""
        self._records, self._rows, self._seats = records, rows, seats
        self._transcript = transcript
        self._transcripts: list[Transcript | None] = []

    def __len__(self) -> int:
        return len(self._rows)

    def __repr__(self) -> str:
        return f"View({self.game!r}, games={len(self)})"

    def __getstate__(self) -> dict[str, Any]:
        self._detach()
        return self.__dict__

    @functools.cached_property
    def seat(self) -> Array:
        """(games,) int64."""
        return self._seats.copy()

    @functools.cached_property
    def observation(self) -> Array:
        """(games, D) uint8."""
        return kernel_calls.observations(self.game, self._records, self._rows, self._seats)

    @functools.cached_property
    def action_mask(self) -> Array:
        """(games, A) bool. It is empty for a seat that is not to move."""
        return kernel_calls.masks(self.game, self._records, self._rows, self._seats)

    @functools.cached_property
    def game_id(self) -> Array:
        """(games,) int64: unique to this playing of the deal."""
        return self._records["game_id"][self._rows]

    @functools.cached_property
    def first(self) -> Array:
        """(games,) bool: this seat has not been asked for a move in this game before."""
        return (self._records["asked_seats"][self._rows] >> self._seats) & 1 == 0

    @functools.cached_property
    def history(self) -> Array:
        """(games, 64, 4) uint8: the last public events, the newest last, with zeros before the first.

        The columns are seat (255 for nobody), kind, value and detail. Each game's page explains them.
        """
        return recent_events(self._records, self._rows)

    @functools.cached_property
    def history_count(self) -> Array:
        """(games,) int32: how many public events there have been."""
        return self._records["history_count"][self._rows]

    def select(self, places: Any) -> "View":
        """A view of some of these games."""
        self._detach()
        places = numbers_below("places", places, len(self))
        part = View(self.game, self._records.take(places), np.arange(len(places)), self._seats[places], None)
        part._transcripts = [self._transcripts[place] for place in places.tolist()]
        return part

    def resample(self, count: int, seed: int = 0, *, skip_forced: bool = False) -> "Batch":
        """`count` games for each of the view's, dealt afresh to agree with every card that the seat has seen.

        Game `i`'s samples are the rows from `i * count` of the batch, which has `autoreset=False`. They
        depend only on `seed` and on what the seat knows, so games that look the same resample the same.
        """
        from uno_env.engine.batching import Batch

        records, rows = self._records, self._rows
        if not len(self) or (records["turn"][rows] != self._seats).any() or records["status"][rows].any():
            raise ValueError("only a seat that is to move can resample its game")
        games = len(self) * whole_number("count", count, 1)
        batch = Batch(self.game, games, autoreset=False, skip_forced=skip_forced)
        batch._fill_with_samples(records, rows, _key_of_seed(seed))
        return batch

    def random_keys(self, seed: int) -> Array:
        """(games,) int64: 63 random bits for each decision, however the games are batched.

        They depend only on `seed`, the game's id, the seat and its count of unforced decisions.
        """
        keys = np.empty(len(self), np.int64)
        loop.write_decision_keys(self._records, self._rows, self._seats, _key_of_seed(seed), keys)
        return keys

    def legal_moves(self, i: int = 0) -> dict[str, int]:
        """Move name -> action, in game `i` of the view."""
        record = self._record(i)
        return kernel_calls.legal_moves(self.game, record) if record["turn"] == self._seats[i] else {}

    def facts(self, i: int = 0) -> dict[str, Any]:
        """All that the seat may know of game `i` now, in names, as JSON-ready data."""
        return self.game.facts(self._record(i), int(self._seats[i]))

    def events(self, i: int = 0) -> list[dict[str, Any]]:
        """The public events of game `i` in names, oldest first.

        Envs, tournaments and training give the whole game's. A bare batch starts to keep its moves at
        the first call, so games that are then under way lack whatever came before their last 64 events.
        """
        record = self._record(i)
        kept = self._transcript(int(self._rows[i]), True) if self._transcript else self._transcripts[i]
        return kept.events(record) if kept else name_events(self.game, events_since(record, 0))

    def table(self, i: int = 0, seed: int = 0, memory: dict[Any, Any] | None = None) -> Table:
        """Game `i` as a bot's function gets it."""
        facts, key = self.facts(i), np.empty(1, np.int64)
        one = slice(i, i + 1)
        loop.write_decision_keys(self._records, self._rows[one], self._seats[one], _key_of_seed(seed), key)
        memory = {} if memory is None else memory
        return Table(self.game, facts, list(self.legal_moves(i)), self.events(i), int(key[0]), memory)

    def picture(self, i: int = 0) -> Picture:
        """Game `i` as the seat sees it."""
        return Picture(self.game, self._record(i), int(self._seats[i]))

    def _repr_svg_(self) -> str | None:
        return self.picture().svg() if len(self) == 1 else None

    def _record(self, i: int) -> Any:
        return self._records[self._rows[whole_number("i", i, 0, len(self) - 1)]]

    def _detach(self) -> None:
        """Take copies of the games, which are about to change."""
        if self._transcript is not None:
            kept = len(self) > 0 and self._transcript(int(self._rows[0]), False) is not None
            rows = self._rows.tolist()
            self._transcripts = [self._transcript(row, False) for row in rows] if kept else [None] * len(rows)
            self._records = self._records.take(self._rows)
            self._rows = np.arange(len(self), dtype=np.int64)
            self._transcript = None


def check_agent(agent: Any, game: Game) -> None:
    """Raise a ValueError if the agent says that it cannot play these rules."""
    if hasattr(agent, "check"):
        agent.check(game)


@runtime_checkable
class Agent(Protocol):
    """Whatever chooses moves from views.

    It may also have `finish(view, rewards)`, which is told of the games that are over and of its seats'
    total rewards in them; `assess(view)`, which returns each move's probability and a value; and
    `check(game)`, which raises a ValueError before play if it cannot play these rules. One that never
    reads `view.events` or `view.table` can set `reads_events = False`, which makes its games faster.
    """

    def act(self, view: View) -> Array:
        """One action for each game in the view."""
        ...
