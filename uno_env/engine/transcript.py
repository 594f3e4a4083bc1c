"""A game's start and moves, from which all of it can be played again.

A state holds only the last 64 events, and a batch skips forced moves unseen. A replay brings back both.
"""

import functools
from typing import Any

from uno_env.core import loop
from uno_env.core.structs import HISTORY, Array
from uno_env.engine.events import EventLog
from uno_env.engine.kernel_calls import legal_actions, step_all
from uno_env.games.base import Game

ILLEGAL = "illegal"
"""The name of any illegal move that `on_illegal` let through."""


class Transcript(EventLog):
    def __init__(self, game: Game, start: Array, task: int | None) -> None:
        """`start` is an array of one state, which `task` deals or resumes. With None it is under way."""
        super().__init__(game)
        self.asked: dict[int, int] = {}
        """The count of moves before each one that was asked for -> its action."""
        self._start, self._task = start, task
        self._moves: list[tuple[int, int, str]] = []

    def opening(self) -> Array:
        """A new array of one state: the game before its first move."""
        state = self._start.take([0])
        if self._task is not None:
            step_all(self.game, state, self._task)
        return state

    @functools.cached_property
    def _replay(self) -> Array:
        return self.opening()

    def note(self, state: Any) -> None:
        if state["history_count"] > self.count + HISTORY:
            self._replay_until("history_count", state["history_count"] - HISTORY)
        super().note(state)

    def moves(self, state: Any) -> list[tuple[int, int, str]]:
        """The seat, action and name of every move up to `state`, forced and private ones included."""
        self._replay_until("move_count", state["move_count"])
        later = int(self._replay["move_count"][0] - state["move_count"])
        return self._moves[: len(self._moves) - later]

    def _replay_until(self, counter: str, count: int) -> None:
        game, replay = self.game, self._replay[0]
        super().note(replay)
        while replay[counter] < count:
            legal = legal_actions(replay)
            action = self.asked.get(int(replay["move_count"]), legal[0])
            name = game.namings[game.naming(replay), action] if action in legal else ILLEGAL
            self._moves.append((int(replay["turn"]), action, name))
            step_all(game, self._replay, loop.MOVE, action)
            super().note(replay)
