"""Many games in one array."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.core.loop import SCRATCH, HiddenCards, Step
from uno_env.core.structs import RUNNING, Array, new_states
from uno_env.engine import arguments, kernel_calls
from uno_env.engine.deal_numbers import DealNumbers
from uno_env.engine.kernel_calls import share_out
from uno_env.engine.picture import Picture
from uno_env.engine.state_dicts import read_states, write_states
from uno_env.engine.store import Selection, Store
from uno_env.engine.view import View
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, numbers_below, whole_number, whole_numbers
from uno_env.inputs.memory import require_memory

MAX_GAMES = 2**24


def bytes_of_a_row(game: Game) -> int:
    """One game's state, and its part of a Step."""
    return game.dtype.itemsize + game.layout.size + game.action_count + 9 * game.players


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
        require_memory(f"a batch of {self.games:,} games", self.games * bytes_of_a_row(game))
        self._states = new_states(game.dtype, self.games)
        self.store = Store(game, self._states)
        """Not part of the interface."""
        self._deals = DealNumbers(self._states, seed)
        self._all = np.arange(self.games, dtype=np.int64)
        self._started = False

    def __len__(self) -> int:
        return self.games

    def __repr__(self) -> str:
        return f"Batch({self.game!r}, games={self.games})"

    @property
    def state(self) -> Array:
        """The structured array of games, read-only. Its fields are not part of the interface."""
        state = self._states.view()
        state.flags.writeable = False
        return state

    @property
    def running(self) -> Array:
        """(games,) bool. With `autoreset`, every game always is."""
        return self._states["status"] == RUNNING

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
        A `game_id` comes from the seed, the deal and its `playing`, which numbers the repeats of that deal.
        The batch counts those itself, unless `playings` gives them, as work over several batches must.
        """
        rows = self._all if mask is None else np.flatnonzero(arguments.mask(mask, self.games))
        if len(rows) < self.games:
            self._require_start()
        starts = None if positions is None else arguments.positions(self.game, positions, rows, self.games)
        deals, playings = (arguments.for_rows(values, rows, self.games) for values in (deals, playings))
        playings = self._deals.assign(rows, seed, deals, playings)

        self.store.before_change()
        if starts is not None:
            for name in ("seed", "deal", "next_deal"):
                starts[name] = self._states[name][rows]
            self._states[rows] = starts
        task = loop.DEAL if starts is None else loop.RESUME
        self.store.open_transcripts(rows, task)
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
        if out is None:
            out = kernel_calls.new_step(self.game, len(rows), observe)
        else:
            arguments.check_buffers(self.game, out, len(rows))
        if (refused := self._first_refused(rows, actions)) is not None:
            where = f" in game {rows[refused]}" if self.games > 1 else ""
            raise kernel_calls.refusal(self.game, self._states[rows[refused]], int(actions[refused]), where)

        self.store.before_change()
        if self.store.transcripts is not None:
            counts = self._states["move_count"][rows].tolist()
            for row, count, action in zip(rows.tolist(), counts, actions.tolist(), strict=True):
                self.store.transcripts[row].asked[count] = action
        return self._run(rows, loop.MOVE, actions, out)

    def random_actions(self, rows: Any = None) -> Array:
        """The `random` bot's moves, from a stream of their own. A finished game gets 0."""
        rows = self._rows(rows)
        actions = np.empty(len(rows), np.int64)
        states, rules = self._states, self.game.rules
        share_out(
            lambda part: loop.choose_randomly(states, rules, rows[part], actions[part]),
            len(rows),
            self.threads,
        )
        return actions

    def view(self, rows: Any = None, seats: Any = None) -> View:
        """What the seats to move may know, or else the given `seats` (one, or one for each row)."""
        rows = self._rows(rows).copy()
        if seats is None:
            seats = self._states["turn"][rows].astype(np.int64)
        else:
            seats = np.full(len(rows), seats) if np.ndim(seats) == 0 else np.array(seats)
            seats = numbers_below("seats", seats, self.players, len(rows))
        return View(self.game, self.store.select(rows), seats, resampled)

    def observe(self, seats: Any = None, rows: Any = None) -> Array:
        """(rows, D) uint8: the observations of `seats` (one, or one for each row), or of the movers."""
        return self.view(rows, seats).observation

    def full_state(self, rows: Any = None) -> Array:
        """(rows, S) uint8: the full-information vectors, laid out as in `state_layout`."""
        rows = self._rows(rows)
        seats = self._states["turn"][rows].astype(np.int64)
        out = np.empty((len(rows), self.state_layout.size), np.uint8)
        self.game.entry_points.reveal_games(self._states, self.game.rules, rows, seats, out)
        return out

    def legal_moves(self, row: int) -> dict[str, int]:
        """Move name -> action, for the seat to move in one game."""
        return kernel_calls.legal_moves(self.game, self._state(row))

    def position(self, row: int) -> dict[str, Any]:
        """One whole game as plain, JSON-ready data, which `reset` takes back."""
        return self.game.write_position(self._state(row))

    def render(self, row: int) -> str:
        """One game as text, with all hands open."""
        return self.game.render_text(self._state(row))

    def picture(self, row: int, seat: int | None = None, *, names: Sequence[str] | None = None) -> Picture:
        """One game with all hands open, or as `seat` sees it. `names` label the seats."""
        seat = None if seat is None else whole_number("seat", seat, 0, self.players - 1)
        if names is not None and (isinstance(names, str) or len(names) != self.players):
            raise InputError(f"names must be a list of {self.players}, one for each seat")
        return Picture(self.game, self._state(row), seat, names and list(map(str, names)))

    def statistics(self, rows: Any = None) -> tuple[Array, Array]:
        """Each game's count of moves, and (rows, players, 2, 2): each habit's chances, and times taken."""
        rows = self._rows(rows)
        return self._states["move_count"][rows], self._states["habits"][rows, : self.players]

    def decisions(self) -> Array:
        """Not part of the interface: (games, players), each seat's moves that were not forced."""
        return self._states["decisions"][:, : self.players].copy()

    def leaders(self, rows: Any) -> Array:
        """(rows, players) bool: who a win rate takes for the winners of these truncated games."""
        return kernel_calls.leaders(self.game, self._states, self._rows(rows))

    def copies(self, rows: Array) -> "Batch":
        """Not part of the interface: a new batch of these games as they stand, without their kept moves."""
        batch = Batch(self.game, len(rows), autoreset=False, skip_forced=self.skip_forced)
        self._states.take(self._rows(rows), out=batch._states, mode="clip")
        batch._started = True
        return batch

    def joined(self, others: Sequence["Batch"]) -> "Batch":
        """Not part of the interface: `copies` of all the games of these batches of one kind, as one."""
        parts = [batch._states for batch in (self, *others)]
        whole = self.copies(np.zeros(sum(map(len, parts)), np.int64))
        whole._states[:] = np.concatenate(parts, dtype=self.game.dtype)
        return whole

    def hidden_cards(self, rows: Array) -> HiddenCards:
        """Not part of the interface: the cards that the movers are in doubt of, for a belief to learn."""
        states, faces = self._states.take(self._rows(rows)), self.game.odds_shape[-1]
        most = int(states["hand_size"].sum()) + len(states)  # a card may lie face down
        hand, age, face = np.empty((3, most), np.int64)
        found = HiddenCards(hand, age, face, np.empty((most, faces), np.float32))
        scratch = np.empty(SCRATCH, np.int64)
        count = self.game.entry_points.list_hidden_cards(states, self.game.rules, found, scratch)
        return HiddenCards._make(column[:count] for column in found)

    def keep_moves(self) -> None:
        """Keep every game's moves from now on, for `moves` and for whole histories. It slows each step."""
        self.store.keep_moves()

    def moves(self, row: int) -> list[tuple[int, int, str]]:
        """The seat, action and name of each move of one game since `keep_moves`, forced ones included."""
        state = self._state(row)
        if self.store.transcripts is None:
            raise InputError("this batch keeps no moves: call keep_moves() before reset()")
        return self.store.transcripts[row].moves(state)

    def state_dict(self) -> dict[str, Any]:
        """Every game as it stands, in arrays and plain data, for a checkpoint. Kept moves are left out."""
        self._require_start()
        return {**write_states(self.game, self._states), "playings": self._deals.playings()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from a `state_dict` of a batch with the same game and size."""
        states = read_states(self.game, state, self.games)
        self.store.before_change()
        self._states[:] = states
        self._deals.restore(state["playings"])
        self._started = True
        self.store.open_transcripts(self._all, None)

    def _first_refused(self, rows: Array, actions: Array) -> int | None:
        found: list[int] = []

        def work(part: slice) -> None:
            place = loop.find_refused_action(self._states, self.game.rules, rows[part], actions[part])
            if place >= 0:
                found.append(part.start + place)

        share_out(work, len(rows), self.threads)
        return min(found, default=None)

    def _run(self, rows: Array, task: int, values: Array, step: Step) -> Step:
        kernel, states, rules = self.game.entry_points.step_games, self._states, self.game.rules

        def work(part: slice) -> None:
            share = step if self.threads == 1 else Step(*(array[part] for array in step))
            kernel(states, rules, rows[part], task, values[part], self.skip_forced, self.autoreset, share)

        share_out(work, len(rows), self.threads)
        if self.autoreset and self.store.transcripts is not None:
            self.store.open_transcripts(rows[step.terminated | step.truncated], loop.DEAL)
        return step

    def _widen(self, part: Step, rows: Array, observe: bool) -> Step:
        """A report on some rows, with the others filled in as they stand."""
        states, view = self._states, self.view()
        whole = kernel_calls.new_step(self.game, self.games, observe=False)
        whole = whole._replace(player=view.seat, game_id=view.game_id)
        if observe:
            whole = whole._replace(observation=view.observation, action_mask=view.action_mask)
        loop.report_standing(states, self.game.rules, whole)
        for array, new in zip(whole, part, strict=True):
            array[rows] = new
        return whole

    def _require_start(self) -> None:
        if not self._started:
            raise InputError("no game has been dealt yet: call reset() first")

    def _state(self, row: int) -> Any:
        self._require_start()
        return self._states[whole_number("row", row, 0, self.games - 1)]

    def _rows(self, rows: Any, distinct: bool = False) -> Array:
        self._require_start()
        return self._all if rows is None else arguments.rows(rows, self.games, distinct)


def resampled(
    game: Game, shown: Selection, count: int, key: int, odds: Array | None, skip_forced: bool
) -> Batch:
    """What `View.resample` returns, or with `odds`, `View.deal`."""
    batch = Batch(game, len(shown.rows) * count, autoreset=False, skip_forced=skip_forced)
    scratch = np.empty(SCRATCH, np.int64)
    if odds is None:
        game.entry_points.resample_games(shown.states, game.rules, shown.rows, key, batch._states, scratch)
    else:
        game.entry_points.deal_worlds(shown.states, game.rules, shown.rows, key, odds, batch._states, scratch)
    batch._started = True
    return batch
