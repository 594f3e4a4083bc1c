"""Many games in one array."""

import weakref
import zlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.core.loop import Step
from uno_env.core.resampling import SCRATCH
from uno_env.core.structs import RUNNING, Array
from uno_env.core.threads import share_out
from uno_env.engine import arguments, kernel_calls
from uno_env.engine.deal_numbers import Dealer
from uno_env.engine.picture import Picture
from uno_env.engine.transcript import Transcript
from uno_env.engine.view import View
from uno_env.games.base import Game
from uno_env.inputs.checks import numbers_below, whole_number, whole_numbers

MAX_GAMES = 2**24


class Batch:
    """Games that move together. Make one with `uno_env.batch`.

    Wherever a method takes `rows`, they are row numbers or a bool mask, and mean all games if left out.
    """

    def __init__(
        self,
        game: Game,
        games: int,
        *,
        seed: int = 0,
        threads: int = 1,
        autoreset: bool = True,
        skip_forced: bool = False,
    ) -> None:
        self.game = game
        self.games = whole_number("games", games, 1, MAX_GAMES)
        self.threads = whole_number("threads", threads, 1, 1024)
        self.autoreset = arguments.switch("autoreset", autoreset)
        self.skip_forced = arguments.switch("skip_forced", skip_forced)
        self.players, self.action_count = game.players, game.action_count
        self.layout, self.state_layout = game.layout, game.state_layout
        self._records = np.zeros(self.games, game.dtype)
        self._dealer = Dealer(self._records, seed)
        self._all = np.arange(self.games, dtype=np.int64)
        self._started = False
        self._views: list[weakref.ref[View]] = []
        self._transcripts: dict[int, Transcript] | None = None

    def __len__(self) -> int:
        return self.games

    def __repr__(self) -> str:
        return f"Batch({self.game!r}, games={self.games})"

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_views": []}

    @property
    def state(self) -> Array:
        """The structured array of games, read-only. Its fields are not part of the interface."""
        state = self._records.view()
        state.flags.writeable = False
        return state

    @property
    def running(self) -> Array:
        """(games,) bool. With `autoreset`, every game always is."""
        return self._records["status"] == RUNNING

    def reset(
        self,
        seed: int | None = None,
        deals: Any = None,
        positions: Any = None,
        mask: Any = None,
        *,
        playings: Any = None,
        observe: bool = True,
    ) -> Step:
        """Start new games, in all rows or in those of the bool `mask`, and report on all rows.

        `seed` starts the deals again from the first. `deals` chooses them instead, and `positions` sets
        the tables (as data or files; one serves all). Give either for every row, or just for the masked ones.
        A `game_id` comes from the seed, the deal and its playing. The batch counts a deal's playings
        itself, unless `playings` gives them, as work that is split over several batches must.
        """
        rows = self._all if mask is None else np.flatnonzero(arguments.mask(mask, self.games))
        if len(rows) < self.games:
            self._require_start()
        tables = None if positions is None else arguments.positions(self.game, positions, rows, self.games)
        deals, playings = (arguments.for_rows(values, rows, self.games) for values in (deals, playings))
        playings = self._dealer.assign(rows, seed, deals, playings)

        self._release_views()
        if tables is not None:
            for name in ("seed", "deal", "next_deal"):
                tables[name] = self._records[name][rows]
            self._records[rows] = tables
        task = loop.DEAL if tables is None else loop.RESUME
        self._open_transcripts(rows, task)
        step = self._run(rows, task, playings, kernel_calls.new_step(self.game, len(rows), observe))
        self._started = True
        return step if len(rows) == self.games else self._widen(step, rows, observe)

    def step(self, actions: Any, rows: Any = None, *, out: Step | None = None, observe: bool = True) -> Step:
        """Make one move in each game of `rows`, and report on those games. The others stand still.

        The arrays are fresh, unless `out` gives an earlier Step to fill. With `observe=False` the
        observations and masks are left out. An action that raises changes no game.
        """
        rows = self._rows(rows, distinct=True)
        actions = whole_numbers("actions", actions, len(rows))
        out = (
            kernel_calls.new_step(self.game, len(rows), observe)
            if out is None
            else arguments.buffers(self.game, out, len(rows))
        )
        if (refused := self._first_refused(rows, actions)) is not None:
            raise ValueError(self._refusal(int(rows[refused]), int(actions[refused])))

        self._release_views()
        if self._transcripts is not None:
            counts = self._records["move_count"][rows].tolist()
            for row, count, action in zip(rows.tolist(), counts, actions.tolist(), strict=True):
                self._transcripts[row].asked[count] = action
        return self._run(rows, loop.MOVE, actions, out)

    def random_actions(self, rows: Any = None) -> Array:
        """The `random` bot's moves, from a stream of their own. A finished game gets 0."""
        rows = self._rows(rows)
        actions = np.empty(len(rows), np.int64)
        records, rules = self._records, self.game.rules
        share_out(
            lambda part: loop.choose_randomly(records, rules, rows[part], actions[part]),
            len(rows),
            self.threads,
        )
        return actions

    def view(self, rows: Any = None, seats: Any = None) -> View:
        """What the seats to move may know, or else the given `seats` (one, or one for each row)."""
        rows = self._rows(rows).copy()
        if seats is None:
            seats = self._records["turn"][rows].astype(np.int64)
        else:
            seats = np.full(len(rows), seats) if np.ndim(seats) == 0 else np.array(seats)
            seats = numbers_below("seats", seats, self.players, len(rows))
        view = View(self.game, self._records, rows, seats, self._transcript)
        self._views.append(weakref.ref(view))
        return view

    def observe(self, seats: Any = None, rows: Any = None) -> Array:
        """(rows, D) uint8: the observations of `seats` (one, or one for each row), or of the movers."""
        return self.view(rows, seats).observation

    def full_state(self, rows: Any = None) -> Array:
        """(rows, S) uint8: the full-information vectors, laid out as in `state_layout`."""
        rows = self._rows(rows)
        seats = self._records["turn"][rows].astype(np.int64)
        out = np.empty((len(rows), self.state_layout.size), np.uint8)
        type(self.game).reveal_games(self._records, self.game.rules, rows, seats, out)
        return out

    def legal_moves(self, row: int) -> dict[str, int]:
        """Move name -> action, for the seat to move in one game."""
        return kernel_calls.legal_moves(self.game, self._record(row))

    def position(self, row: int) -> dict[str, Any]:
        """One whole game as plain, JSON-ready data, which `reset` takes back."""
        return self.game.write_position(self._record(row))

    def render(self, row: int) -> str:
        """One game as text, with all hands open."""
        return self.game.render_text(self._record(row))

    def picture(self, row: int, seat: int | None = None, *, names: Sequence[str] | None = None) -> Picture:
        """One game with all hands open, or as `seat` sees it. `names` label the seats."""
        seat = None if seat is None else whole_number("seat", seat, 0, self.players - 1)
        if names is not None and (isinstance(names, str) or len(names) != self.players):
            raise ValueError(f"names must be a list of {self.players}, one for each seat")
        return Picture(self.game, self._record(row), seat, names and list(map(str, names)))

    def statistics(self, rows: Any = None) -> tuple[Array, Array]:
        """Each game's count of moves, and (rows, players, 2, 2): each habit's chances, and times taken."""
        rows = self._rows(rows)
        return self._records["move_count"][rows], self._records["habits"][rows, : self.players]

    def keep_moves(self) -> None:
        """Keep every game's moves from now on, for `moves` and for whole histories. It slows each step."""
        if self._transcripts is None:
            self._transcripts = {}
            self._open_transcripts(self._all, None)

    def moves(self, row: int) -> list[tuple[int, int, str]]:
        """The seat, action and name of each move of one game since `keep_moves`, forced ones included."""
        record = self._record(row)
        if self._transcripts is None:
            raise ValueError("this batch keeps no moves: call keep_moves() before reset()")
        return self._transcripts[row].moves(record)

    def state_dict(self) -> dict[str, Any]:
        """Every game as it stands, in arrays and plain data, for a checkpoint. Kept moves are left out."""
        self._require_start()
        games = self._records.view(np.uint8).copy()
        return {"games": games, "playings": self._dealer.playings(), "digest": self._digest(games)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a `state_dict` of a batch with the same rules and size."""
        games = np.ascontiguousarray(state["games"])
        if games.nbytes != self._records.nbytes or state["digest"] != self._digest(games):
            raise ValueError("this state is damaged, or of other rules, another size or another release")
        self._release_views()
        self._records.view(np.uint8)[:] = games
        self._dealer.restore(state["playings"])
        self._started = True
        self._open_transcripts(self._all, None)

    def _fill_with_samples(self, records: Array, rows: Array, key: int) -> None:
        scratch = np.empty(SCRATCH, np.int64)
        type(self.game).resample_games(records, self.game.rules, rows, key, self._records, scratch)
        self._started = True

    def _digest(self, games: Array) -> int:
        return zlib.crc32(games.data, zlib.crc32(f"{self.game!r} {self.game.dtype.descr}".encode()))

    def _first_refused(self, rows: Array, actions: Array) -> int | None:
        found: list[int] = []

        def work(part: slice) -> None:
            if (
                place := loop.find_refused_action(self._records, self.game.rules, rows[part], actions[part])
            ) >= 0:
                found.append(part.start + place)

        share_out(work, len(rows), self.threads)
        return min(found, default=None)

    def _run(self, rows: Array, task: int, values: Array, step: Step) -> Step:
        kernel, records, rules = type(self.game).step_games, self._records, self.game.rules
        if self.threads == 1:
            kernel(records, rules, rows, task, values, self.skip_forced, self.autoreset, step)
        else:

            def work(part: slice) -> None:
                share = Step(*(array[part] for array in step))
                kernel(
                    records, rules, rows[part], task, values[part], self.skip_forced, self.autoreset, share
                )

            share_out(work, len(rows), self.threads)
        if self.autoreset and self._transcripts is not None:
            self._open_transcripts(rows[step.terminated | step.truncated], loop.DEAL)
        return step

    def _widen(self, part: Step, rows: Array, observe: bool) -> Step:
        """A report on some rows, with the others filled in as they stand."""
        records, view = self._records, self.view()
        whole = kernel_calls.new_step(self.game, self.games, observe=False)
        whole = whole._replace(player=view.seat, game_id=view.game_id)
        if observe:
            whole = whole._replace(observation=view.observation, action_mask=view.action_mask)
        loop.report_standing(records, self.game.rules, whole)
        for array, new in zip(whole, part, strict=True):
            array[rows] = new
        return whole

    def _open_transcripts(self, rows: Array, task: int | None) -> None:
        if self._transcripts is not None:
            for row in rows.tolist():
                self._transcripts[row] = Transcript(self.game, self._records[row : row + 1].copy(), task)

    def _transcript(self, row: int, start: bool) -> Transcript | None:
        if start:
            self.keep_moves()
        return None if self._transcripts is None else self._transcripts[row]

    def _release_views(self) -> None:
        """Views read the games lazily. Those that outlive this move take copies first."""
        while self._views:
            if (view := self._views.pop()()) is not None:
                view._detach()

    def _require_start(self) -> None:
        if not self._started:
            raise ValueError("no game has been dealt yet: call reset() first")

    def _record(self, row: int) -> Any:
        self._require_start()
        return self._records[whole_number("row", row, 0, self.games - 1)]

    def _rows(self, rows: Any, distinct: bool = False) -> Array:
        self._require_start()
        return self._all if rows is None else arguments.rows(rows, self.games, distinct)

    def _refusal(self, row: int, action: int) -> str:
        where = f" in game {row}" if self.games > 1 else ""
        if not 0 <= action < self.action_count:
            return f"action {action}{where} is outside the action space, 0 to {self.action_count - 1}"
        record = self._records[row]
        legal = ", ".join(f"{name} ({number})" for name, number in self.legal_moves(row).items())
        move = self.game.move_name(record, action)
        return f"illegal action {action} ({move}) for seat {record['turn']}{where}; legal moves: {legal}"
