"""One seat of each game against opponents: what the Gymnasium and SB3 envs share."""

import secrets
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine import arguments
from uno_env.engine.agent import Agent
from uno_env.engine.batching import Batch
from uno_env.engine.seating import CALLER, Outcome, Seating
from uno_env.engine.view import View
from uno_env.games.base import Game, load_game
from uno_env.inputs.checks import InputError, brief, seed_key, whole_number, whole_numbers

Opponent = Agent | Sequence[Agent] | None
PASS = 0
"""The one action of a learner whose game has ended before its first move."""
FORFEIT_NOTICE = (
    "uno-lab: action {} was illegal, which forfeits the game. The likely cause is that action masks are not "
    "used. With Stable-Baselines3, take MaskablePPO, evaluate_policy and the evaluation callback from "
    "sb3_contrib, and pass action_masks to predict. Further forfeits in this env are not reported."
)


def one_seat_game(game: str | Game, options: dict[str, Any]) -> Game:
    """An illegal move forfeits unless the caller says otherwise, since Gymnasium's checker ignores masks."""
    if "frameskip" in options:  # TorchRL offers it to every env, and tries again after just this error
        raise TypeError("got an unexpected keyword argument 'frameskip'")
    return load_game(game, **{"on_illegal": "forfeit", **options})


@dataclass
class _OwnSeed:
    """A row that was given its own seed plays the games that a single env plays with that seed."""

    key: int
    seats: np.random.Generator
    games: int = 0


class OneSeat:
    """A game that ends before the learner's first move is not hidden from it, which would bias its results.

    It becomes an episode of one step: any action is taken for PASS, and earns the game's reward.
    """

    def __init__(
        self,
        game: Game,
        games: int,
        opponent: Opponent,
        seat: int | None,
        skip_forced: bool,
        threads: int = 1,
    ) -> None:
        self.game = game
        self.seat = None if seat is None else whole_number("seat", seat, 0, game.players - 1)
        opponents: list[Any] = list(opponent) if isinstance(opponent, list | tuple) else [opponent]
        if isinstance(opponent, list | tuple) and len(opponents) != game.players - 1:
            raise InputError(f"give one opponent, or {game.players - 1}: one for each other seat, clockwise")
        for agent in opponents:
            if agent is not None and (isinstance(agent, type) or not hasattr(agent, "act")):
                raise InputError(
                    f"an opponent is an agent, such as agents.load('heuristic'), not {brief(agent)}"
                )
        self.batch = Batch(game, games, threads=threads, autoreset=False, skip_forced=skip_forced)
        self.seating = Seating(self.batch, opponents)
        self.seats = np.zeros(self.batch.games, np.int64)
        """The learner's seat in each game."""
        self._rng: np.random.Generator | None = None
        self._own_seeds: dict[int, _OwnSeed] = {}
        self._all = np.arange(self.batch.games)
        self._offered: Array | None = None
        self.forfeit_notice = FORFEIT_NOTICE
        self._reports_forfeit = game.options["on_illegal"] == "forfeit"

    def plan(self, rows: Array) -> Array:
        """Who sits where in new games in these rows, whose `seats` are drawn."""
        after_learner = (np.arange(self.game.players) - self.seats[rows, None]) % self.game.players
        return np.where(after_learner == 0, CALLER, (after_learner - 1) % len(self.seating.agents))

    def reset(self, seed: Any = None, mask: Array | None = None, position: Any = None) -> None:
        """Start new games, and play them up to the learner's first move. From a position, it has the turn.

        `seed` is one for all games, or a list with a seed or None for each.
        """
        rows = self._all if mask is None else np.flatnonzero(arguments.mask(mask, self.batch.games))
        if self._rng is None and len(rows) < self.batch.games:
            raise InputError("no game has been dealt yet: call reset() first")
        starts = (
            None if position is None else arguments.positions(self.game, position, rows, self.batch.games)
        )
        seed = self._take_seed(seed, rows)
        assert self._rng
        players = self.game.players
        self.seats[rows] = self._rng.integers(players, size=len(rows)) if self.seat is None else self.seat
        for row in self._with_own_seeds(rows):
            own, state = self._own_seeds[row], self.batch.store.states[row]
            state["seed"], state["next_deal"] = own.key, own.games
            own.games += 1
            if self.seat is None:
                self.seats[row] = own.seats.integers(players, size=1)[0]
        if starts is not None and self.seat is None:
            self.seats[rows] = starts["turn"]
        self.seating.reset(self.plan(rows), mask, seed=seed, positions=position)
        self.seating.play()

    def _take_seed(self, seed: Any, rows: Array) -> int | None:
        """Start the streams that `seed` asks for, and return the seed that the batch is to get."""
        if isinstance(seed, list | tuple | np.ndarray) and np.ndim(seed):
            self._take_own_seeds(seed, rows)
            return None
        if seed is None and self._rng is not None:
            return None
        seed = secrets.randbits(63) if seed is None else whole_number("seed", seed, 0)
        self._rng = np.random.default_rng(seed)
        for row in self._with_own_seeds(rows):
            del self._own_seeds[row]
        return seed

    def _take_own_seeds(self, seed: Any, rows: Array) -> None:
        if len(seed) != self.batch.games:
            raise InputError(f"give one seed, or a list of {self.batch.games}, not of {len(seed)}")
        seeds = {row: whole_number("seed", seed[row], 0) for row in rows.tolist() if seed[row] is not None}
        if self._rng is None:  # for the rows that get no seed
            self._rng = np.random.default_rng()
            self.batch.store.states["seed"] = secrets.randbits(63)
        for row, own in seeds.items():
            self._own_seeds[row] = _OwnSeed(seed_key(own), np.random.default_rng(own))

    def _with_own_seeds(self, rows: Array) -> list[int]:
        return [row for row in rows.tolist() if row in self._own_seeds] if self._own_seeds else []

    def step(self, actions: Any, resting: Array | None = None) -> tuple[Array, Outcome]:
        """The learner's rewards up to its next move, and the outcome. `resting` games stand still."""
        if self._rng is None:
            raise InputError("no game has been dealt yet: call reset() first")
        actions = whole_numbers("actions", actions, self.batch.games)
        rows = np.flatnonzero(self.seating.running if resting is None else self.seating.running & ~resting)
        self.seating.step(actions[rows], rows)
        self.seating.play()
        outcome = self.seating.outcome()
        if self._reports_forfeit and outcome.ended.any():
            self._report_forfeit(actions, rows[outcome.ended[rows]])
        return outcome.reward[self._all, self.seats], outcome

    def _report_forfeit(self, actions: Array, ended: Array) -> None:
        """It is printed, since Gymnasium's checker makes illegal moves and is run with warnings as errors."""
        if self._offered is not None and len(illegal := ended[~self._offered[ended, actions[ended]]]):
            print(self.forfeit_notice.format(actions[illegal[0]]), file=sys.stderr)
            self._reports_forfeit = False

    def view(self, rows: Array | None = None) -> View:
        return self.batch.view(rows, self.seats if rows is None else self.seats[rows])

    def masks(self, view: View) -> Array:
        """A finished game offers PASS, since trainers cannot take an empty mask."""
        masks = self._offered = view.action_mask
        masks[~self.seating.running, PASS] = True
        return masks
