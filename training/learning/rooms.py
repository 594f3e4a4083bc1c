"""The tables that a worker trains at. A batch has one game, so under `vary` they stand in several rooms."""

from itertools import repeat
from typing import Any

import numpy as np

import uno_env
from training.learning import variety
from training.learning.config import Config
from training.learning.opponents import Opponents
from training.learning.shaping import training_game

NONE = -1
MOST_ROOMS = 8
LEASE = 500
"""A room that drew its game at random keeps it for at least this many moves at each table."""


class Room:
    def __init__(self, game: uno_env.Game, opponents: Opponents, seed: int, stall_moves: int) -> None:
        self.game, self.seed, tables = game, seed, len(opponents.at_table)
        stalled_game, self.stall_reward = training_game(game, stall_moves)
        self.batch = uno_env.batch(stalled_game, tables, seed=seed, autoreset=False, skip_forced=True)
        self.seating = uno_env.Seating(self.batch, opponents.agents)
        self.latest = np.full((tables, game.players), NONE)
        """Each seat's decision that has no successor yet, by its place in the buffer."""
        self.moves = self.games_ended = 0

    @property
    def is_spent(self) -> bool:
        return self.moves >= LEASE and self.games_ended >= len(self.batch)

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


class Rooms(list[Room]):
    """Each of a few games keeps a room. Where there are more, the rooms draw new ones from time to time."""

    def __init__(self, config: Config, opponents: Opponents, seed: int, stall_moves: int) -> None:
        """`opponents` is for the tables of one room."""
        self._game, self._vary = config.load_game(), config.vary
        self._opponents, self._seed, self._stall_moves = opponents, seed, stall_moves
        games = variety.every_game(self._game, self._vary, MOST_ROOMS)
        self._drawing = games is None
        for game in games or repeat(None, MOST_ROOMS):
            self.append(self._open(game))

    @staticmethod
    def count_for(config: Config) -> int:
        games = variety.every_game(config.load_game(), config.vary, MOST_ROOMS)
        return MOST_ROOMS if games is None else len(games)

    def renew(self) -> None:
        """The games under way in a spent room are dropped. Their decisions so far have been learnt from."""
        for place, room in enumerate(self):
            if self._drawing and room.is_spent:
                self[place] = self._open(None)

    def _open(self, game: uno_env.Game | None) -> Room:
        game = game or variety.draw(self._game, self._vary, self._opponents.rng)
        seed = max((room.seed + 1 for room in self), default=self._seed)
        room = Room(game, self._opponents, seed, self._stall_moves)
        room.seating.reset(self._opponents.plan(game, np.arange(len(room.batch))))
        return room

    def load_state_dicts(self, states: list[dict[str, Any]]) -> None:
        for place, state in enumerate(states):
            game = uno_env.load_game(self._game, **state["options"])
            self[place] = Room(game, self._opponents, state["seed"], self._stall_moves)
            self[place].load_state_dict(state)
