"""A batch of one game, with a move that costs little more than its kernel."""

from typing import Any

import numpy as np
from numba import typeof
from numba.extending import is_jitted

from uno_env.core import loop
from uno_env.core.structs import RAISE
from uno_env.engine import kernel_calls
from uno_env.engine.batching import Batch
from uno_env.games.base import Game


class OneGame(Batch):
    """`start` and `move` fill the same arrays each time, so copy what must last."""

    def __init__(self, game: Game, skip_forced: bool) -> None:
        super().__init__(game, 1, autoreset=False, skip_forced=skip_forced)
        self.keep_moves()
        self.last = kernel_calls.new_step(game, 1)
        self._bind()

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_kernel": None, "_arguments": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self._bind()

    def _bind(self) -> None:
        """Views into the arrays, which a copy would cut loose."""
        last, states = self.last, self.store.states
        self.observation, self.action_mask = last.observation[0], last.action_mask[0].view(np.int8)
        self.player, self.reward, self.status = last.player, last.reward[0], states["status"]
        self._move_count, self._action = states["move_count"], np.zeros(1, np.int64)
        self._raises = bool(self.game.rules["on_illegal"][0] == RAISE)
        moving = kernel_calls.FIRST_ROW, loop.MOVE, self._action
        self._arguments = states, self.game.rules, *moving, self.skip_forced, False, last
        self._kernel: Any = None

    def start(self, seed: Any, deals: Any, positions: Any, playings: Any) -> None:
        for array, new in zip(self.last, self.reset(seed, deals, positions, playings=playings), strict=True):
            array[...] = new

    def move(self, action: int) -> None:
        if not 0 <= action < self.action_count or (self._raises and not self.action_mask.item(action)):
            raise kernel_calls.refusal(self.game, self.store.states[0], action)
        if self._kernel is None:
            # The compiled function itself: working out the arguments' types takes longer than a move.
            entry: Any = self.game.entry_points.step_games
            self._kernel = entry.compile(tuple(map(typeof, self._arguments))) if is_jitted(entry) else entry
        if self.store.lent:
            self.store.before_change()
        assert self.store.transcripts
        self.store.transcripts[0].asked[self._move_count.item()] = self._action[0] = action
        self._kernel(*self._arguments)
