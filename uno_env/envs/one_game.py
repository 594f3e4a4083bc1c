"""A batch of one game, with a move that costs little more than its kernel."""

from typing import Any

import numpy as np
from numba import typeof

from uno_env.core import loop
from uno_env.core.structs import RAISE
from uno_env.engine import kernel_calls
from uno_env.engine.batching import Batch
from uno_env.games.base import Game


class OneGame(Batch):
    """`start` and `move` fill the same arrays each time, so copy what must last."""

    def __init__(self, game: Game, seed: int, skip_forced: bool) -> None:
        super().__init__(game, 1, seed=seed, autoreset=False, skip_forced=skip_forced)
        self.keep_moves()
        self.last = kernel_calls.new_step(game, 1)
        self._bind()

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_kernel": None, "_arguments": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    def _bind(self) -> None:
        """Views into the arrays, which a copy would cut loose."""
        last, records = self.last, self._records
        self.observation, self.action_mask = last.observation[0], last.action_mask[0].view(np.int8)
        self.player, self.reward, self.status = last.player, last.reward[0], records["status"]
        self._move_count, self._action = records["move_count"], np.zeros(1, np.int64)
        self._raises = bool(self.game.rules["on_illegal"][0] == RAISE)
        self._arguments = (
            records,
            self.game.rules,
            self._all,
            loop.MOVE,
            self._action,
            self.skip_forced,
            False,
            last,
        )
        self._kernel: Any = None

    def start(self, seed: Any, deals: Any, positions: Any, playings: Any) -> None:
        for array, new in zip(self.last, self.reset(seed, deals, positions, playings=playings), strict=True):
            array[...] = new

    def move(self, action: int) -> None:
        if not 0 <= action < self.action_count or (self._raises and not self.action_mask.item(action)):
            raise ValueError(self._refusal(0, action))
        if self._kernel is None:
            # The compiled function itself: working out the arguments' types takes longer than a move.
            entry: Any = type(self.game).step_games
            self._kernel = entry.compile(tuple(map(typeof, self._arguments)))
        if self._views:
            self._release_views()
        assert self._transcripts
        self._transcripts[0].asked[self._move_count.item()] = self._action[0] = action
        self._kernel(*self._arguments)
