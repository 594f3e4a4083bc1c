"""One seat of each game against opponents: what the Gymnasium and SB3 envs share."""

import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.engine import arguments
from uno_env.engine.agent import Agent
from uno_env.engine.batching import Batch
from uno_env.engine.seating import CALLER, Outcome, Seating
from uno_env.engine.view import View
from uno_env.games.base import Game, load_game
from uno_env.inputs.checks import InputError, brief, whole_number, whole_numbers

Opponent = Agent | Sequence[Agent] | None
PASS = 0
"""The one action of a learner whose game has ended before its first move."""


def one_seat_game(game: str | Game, options: dict[str, Any]) -> Game:
    """An illegal move forfeits unless the caller says otherwise, since Gymnasium's checker ignores masks."""
    if "frameskip" in options:  # TorchRL offers it to every env, and tries again after just this error
        raise TypeError("got an unexpected keyword argument 'frameskip'")
    return load_game(game, **{"on_illegal": "forfeit", **options})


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
        self._all = np.arange(self.batch.games)

    def plan(self, rows: Array) -> Array:
        """Who sits where in new games in these rows, whose `seats` are drawn."""
        after_learner = (np.arange(self.game.players) - self.seats[rows, None]) % self.game.players
        return np.where(after_learner == 0, CALLER, (after_learner - 1) % len(self.seating.agents))

    def reset(self, seed: int | None = None, mask: Array | None = None, position: Any = None) -> None:
        """Start new games, and play them up to the learner's first move. From a position, it has the turn."""
        if seed is None and self._rng is None:
            seed = secrets.randbits(63)
        rng = (
            self._rng if seed is None and self._rng else np.random.default_rng(whole_number("seed", seed, 0))
        )
        rows = self._all if mask is None else np.flatnonzero(mask)
        seats = rng.integers(self.game.players, size=len(rows)) if self.seat is None else self.seat
        if position is not None and self.seat is None:
            seats = arguments.positions(self.game, position, rows, self.batch.games)["turn"]
        before = self.seats.copy()
        self.seats[rows] = seats
        try:
            self.seating.reset(self.plan(rows), mask, seed=seed, positions=position)
        except ValueError:
            self.seats = before
            raise
        self._rng = rng
        self.seating.play()

    def step(self, actions: Any) -> tuple[Array, Outcome]:
        """The learner's rewards up to its next move, and the outcome."""
        if self._rng is None:
            raise InputError("no game has been dealt yet: call reset() first")
        actions = whole_numbers("actions", actions, self.batch.games)
        rows = np.flatnonzero(self.seating.running)
        self.seating.step(actions[rows], rows)
        self.seating.play()
        outcome = self.seating.outcome()
        return outcome.reward[self._all, self.seats], outcome

    def view(self, rows: Array | None = None) -> View:
        return self.batch.view(rows, self.seats if rows is None else self.seats[rows])

    def masks(self, view: View) -> Array:
        """A finished game offers PASS, since trainers cannot take an empty mask."""
        masks = view.action_mask
        masks[~self.seating.running, PASS] = True
        return masks
