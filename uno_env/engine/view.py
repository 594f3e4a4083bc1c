"""What a seat may know."""

import functools
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine import kernel_calls
from uno_env.engine.events import EventLog
from uno_env.engine.picture import Picture
from uno_env.engine.store import Selection
from uno_env.engine.table import Table, Tables
from uno_env.engine.transcript import Transcript
from uno_env.games.base import Game
from uno_env.games.history import recent_events
from uno_env.inputs.checks import InputError, numbers_below, seed_key, whole_number


class View:
    """What one seat may know in each of some games. It keeps showing that moment when the games move on.

    Each part is worked out when it is first read, so an agent pays only for what it uses.
    """

    def __init__(self, game: Game, shown: Selection, seats: Array, resampled: Callable[..., Any]) -> None:
        """`resampled` makes the batch that `resample` returns."""
        self.game = game
        """`name`, `options`, `players`, `layout`, `action_count`, ..."""
        self._shown, self._seats, self._resampled = shown, seats, resampled

    def __len__(self) -> int:
        return len(self._seats)

    def __repr__(self) -> str:
        return f"View({self.game!r}, games={len(self)})"

    @functools.cached_property
    def seat(self) -> Array:
        """(games,) int64."""
        return self._seats.copy()

    @functools.cached_property
    def observation(self) -> Array:
        """(games, D) uint8."""
        return kernel_calls.observations(self.game, self._shown.states, self._shown.rows, self._seats)

    @functools.cached_property
    def action_mask(self) -> Array:
        """(games, A) bool. It is empty for a seat that is not to move."""
        return kernel_calls.masks(self.game, self._shown.states, self._shown.rows, self._seats)

    @functools.cached_property
    def game_id(self) -> Array:
        """(games,) int64: unique to this repeat of the deal."""
        return self._field("game_id")

    @functools.cached_property
    def first(self) -> Array:
        """(games,) bool: this seat has not been asked for a move in this game before."""
        return (self._field("asked_seats") >> self._seats) & 1 == 0

    @functools.cached_property
    def history(self) -> Array:
        """(games, 64, 4) uint8: the last public events, the newest last, with zeros before the first.

        The columns are seat (255 for nobody), kind, value and detail. Each game's page explains them.
        """
        return recent_events(self._shown.states, self._shown.rows)

    @functools.cached_property
    def history_count(self) -> Array:
        """(games,) int32: how many public events there have been."""
        return self._field("history_count")

    def select(self, places: Any) -> "View":
        """A view of some of these games."""
        places = numbers_below("places", places, len(self))
        return View(self.game, self._shown.part(places), self._seats[places], self._resampled)

    def joined(self, others: Iterable["View"]) -> "View":
        """Not part of the interface: these views of one kind of game as one."""
        views = [self, *others]
        states = np.concatenate(
            [view._shown.states.take(view._shown.rows) for view in views], dtype=self.game.dtype
        )
        logs = [log for view in views for log in view._shown.transcripts(range(len(view)))]
        shown = Selection(states, np.arange(len(states)), None, logs if len(logs) == len(states) else ())
        return View(self.game, shown, np.concatenate([view._seats for view in views]), self._resampled)

    def resample(self, count: int, seed: int = 0, *, skip_forced: bool = False) -> Any:
        """A batch of `count` games for each of the view's, dealt afresh to agree with all that the seat saw.

        Game `i`'s samples are the rows from `i * count` of the batch, which has `autoreset=False`. They
        depend only on `seed` and on what the seat knows, so games that look the same resample the same.
        """
        return self._sampled(count, seed, None, skip_forced)

    def deal(self, odds: Any, count: int, seed: int = 0, *, skip_forced: bool = False) -> Any:
        """As `resample`, but by a belief, and with all that the rules imply. `agent.worlds` calls this.

        `odds` is (games, *game.odds_shape): for each other hand in order of play, and each age of a card in
        it, by what factor each face is likelier than in an even deal.
        """
        odds, shape = np.ascontiguousarray(odds, np.float32), (len(self), *self.game.odds_shape)
        if odds.shape != shape:
            raise InputError(f"odds must have shape {shape}, not {odds.shape}")
        if odds.size and not 0 < odds.min() <= odds.max() < np.inf:
            raise InputError("odds must be finite and above 0")
        return self._sampled(count, seed, odds, skip_forced)

    def _sampled(self, count: int, seed: int, odds: Array | None, skip_forced: bool) -> Any:
        if not len(self) or (self._field("turn") != self._seats).any() or self._field("status").any():
            raise InputError("only a seat that is to move can resample its game")
        count = whole_number("count", count, 1)
        return self._resampled(self.game, self._shown, count, seed_key(seed), odds, skip_forced)

    def random_keys(self, seed: int) -> Array:
        """(games,) int64: 63 random bits for each decision, however the games are batched.

        They depend only on `seed`, the game's id, the seat and its count of unforced decisions.
        """
        return kernel_calls.decision_keys(self._shown.states, self._shown.rows, self._seats, seed_key(seed))

    def legal_moves(self, i: int = 0) -> dict[str, int]:
        """Move name -> action, in game `i` of the view."""
        state = self._state(i)
        return kernel_calls.legal_moves(self.game, state) if state["turn"] == self._seats[i] else {}

    def move_names(self, i: int = 0) -> dict[int, str]:
        """Not part of the interface: `legal_moves` the other way round."""
        return {action: name for name, action in self.legal_moves(i).items()}

    def facts(self, i: int = 0) -> dict[str, Any]:
        """All that the seat may know of game `i` now, in names, as JSON-ready data."""
        return self.game.facts(self._state(i), int(self._seats[i]))

    def events(self, i: int = 0) -> list[dict[str, Any]]:
        """The public events of game `i` in names, oldest first.

        Envs, tournaments and training give the whole game's. A bare batch starts to keep its moves at
        the first call, so games that are then under way lack whatever came before their last 64 events.
        """
        state = self._state(i)
        return self._logs([i])[0].events(state)

    def table(self, i: int = 0, seed: int = 0, memory: dict[Any, Any] | None = None) -> Table:
        """Game `i` as a bot's function gets it."""
        tables, logs = self.tables(seed, [whole_number("i", i, 0, len(self) - 1)])
        table = next(tables.each(self.game, logs))
        table.memory = {} if memory is None else memory
        return table

    def tables(self, seed: int, places: Sequence[int]) -> tuple[Tables, Sequence[EventLog]]:
        """Not part of the interface: the same for many games at once."""
        states, rows, seats = self._shown.states, self._shown.rows[places], self._seats[places]
        known = self.game.knowledge(states, rows, seats)
        masks = kernel_calls.masks(self.game, states, rows, seats)
        keys = kernel_calls.decision_keys(states, rows, seats, seed_key(seed))
        return Tables.of(self.game, known, masks, keys, self.game_id[places]), self._logs(places)

    def moves_in_round(self) -> Array:
        """Not part of the interface, as private moves count too: in UNO, what `max_moves` limits."""
        return self._field("moves")

    def transcript(self, i: int) -> tuple[Transcript, Any]:
        """Not part of the interface: the whole of game `i`, hidden cards included, and its present state."""
        state = self._state(i)
        kept = self._shown.transcripts([i])
        return kept[0] if kept else Transcript(self.game, np.array([state]), None), state

    def picture(self, i: int = 0) -> Picture:
        """Game `i` as the seat sees it."""
        return Picture(self.game, self._state(i), int(self._seats[i]))

    def _repr_svg_(self) -> str | None:
        return self.picture().svg() if len(self) == 1 else None

    def _logs(self, places: Sequence[int]) -> Sequence[EventLog]:
        return self._shown.transcripts(places) or [EventLog(self.game) for _ in places]

    def _field(self, name: str) -> Array:
        return self._shown.states[name][self._shown.rows]

    def _state(self, i: int) -> Any:
        return self._shown.states[self._shown.rows[whole_number("i", i, 0, len(self) - 1)]]
