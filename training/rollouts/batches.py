"""The games that a worker trains in. A batch has one set of options, so `vary` takes several batches."""

from itertools import repeat
from typing import Any

import numpy as np

import uno_env
from training.learning import variety
from training.learning.config import Config
from training.rollouts.opponents import Opponents
from training.rollouts.shaping import training_game

NONE = -1
MOST_BATCHES = 8
LEAST_MOVES = 500
"""A batch that drew its options at random keeps them for at least this many moves in each row."""


class TrainingBatch:
    def __init__(
        self, game: uno_env.Game, opponents: Opponents, seed: int, stall_moves: int, threads: int
    ) -> None:
        self.game, self.seed, rows = game, seed, len(opponents.in_row)
        stalled_game, self.stall_reward = training_game(game, stall_moves)
        batch = uno_env.batch(
            stalled_game, rows, seed=seed, threads=threads, autoreset=False, skip_forced=True
        )
        self.seating = uno_env.Seating(batch, opponents.agents)
        self.latest = np.full((rows, game.players), NONE)
        """Each seat's decision that has no successor yet, by its place in the buffer."""
        self.moves = self.games_ended = 0

    @property
    def is_spent(self) -> bool:
        return self.moves >= LEAST_MOVES and self.games_ended >= len(self.latest)

    def state_dict(self) -> dict[str, Any]:
        counts = {"seed": self.seed, "moves": self.moves, "games_ended": self.games_ended}
        return {
            "options": self.game.options,
            "seating": self.seating.state_dict(),
            "latest": self.latest,
            **counts,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.seating.load_state_dict(state["seating"])
        self.latest[:], self.moves, self.games_ended = state["latest"], state["moves"], state["games_ended"]


class TrainingBatches(list[TrainingBatch]):
    """Each of a few games keeps a batch. Where there are more, the batches now and then draw new ones."""

    def __init__(self, config: Config, opponents: Opponents, seed: int, stall_moves: int) -> None:
        """`opponents` is for the rows of one batch."""
        self._game, self._vary, self._threads = config.load_game(), config.vary, config.threads
        self._opponents, self._seed, self._stall_moves = opponents, seed, stall_moves
        games = variety.every_game(self._game, self._vary, MOST_BATCHES)
        self._drawing = games is None
        for game in games or repeat(None, MOST_BATCHES):
            self.append(self._open(game))

    @staticmethod
    def count_for(config: Config) -> int:
        games = variety.every_game(config.load_game(), config.vary, MOST_BATCHES)
        return MOST_BATCHES if games is None else len(games)

    def renew(self) -> None:
        """The games under way in a spent batch are dropped. Their decisions so far have been learnt from."""
        for place, one in enumerate(self):
            if self._drawing and one.is_spent:
                self[place] = self._open(None)

    def _open(self, game: uno_env.Game | None) -> TrainingBatch:
        game = game or variety.draw(self._game, self._vary, self._opponents.rng)
        seed = max((one.seed + 1 for one in self), default=self._seed)
        one = TrainingBatch(game, self._opponents, seed, self._stall_moves, self._threads)
        one.seating.reset(self._opponents.plan(game, np.arange(len(one.latest))))
        return one

    def load_state_dicts(self, states: list[dict[str, Any]]) -> None:
        for place, state in enumerate(states):
            game = uno_env.load_game(self._game, **state["options"])
            self[place] = TrainingBatch(
                game, self._opponents, state["seed"], self._stall_moves, self._threads
            )
            self[place].load_state_dict(state)
