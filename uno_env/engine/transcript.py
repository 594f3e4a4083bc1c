"""A game's start and moves, from which all of it can be played again.

A state holds only the last 64 events, and a batch skips forced moves unseen. A replay brings back both.
"""

from typing import Any

from uno_env.core import loop
from uno_env.core.structs import HISTORY, Array
from uno_env.engine.kernel_calls import legal_actions, step_one
from uno_env.games.base import Game
from uno_env.games.history import events_since, name_events

ILLEGAL = "illegal"
"""The name of any illegal move that `on_illegal` let through."""


class Transcript:
    def __init__(self, game: Game, start: Array, task: int | None) -> None:
        """`start` is an array of one state, which `task` deals or resumes. With None it is under way."""
        self.game = game
        self.asked: dict[int, int] = {}
        """The count of moves before each one that was asked for -> its action."""
        self._replay, self._task = start, task
        self._events: list[dict[str, Any]] = []
        self._event_count = 0
        self._moves: list[tuple[int, int, str]] = []

    def events(self, state: Any) -> list[dict[str, Any]]:
        """Every public event in names, up to `state`, which is this game at some time."""
        if state["history_count"] > self._event_count + HISTORY:
            self._catch_up(state)
        self._note_events(state)
        later = self._event_count - int(state["history_count"])
        return list(map(dict.copy, self._events[: len(self._events) - later]))

    def moves(self, state: Any) -> list[tuple[int, int, str]]:
        """The seat, action and name of every move up to `state`, forced and private ones included."""
        self._catch_up(state)
        later = int(self._replay["move_count"][0] - state["move_count"])
        return self._moves[: len(self._moves) - later]

    def _catch_up(self, state: Any) -> None:
        replay = self._replay[0]
        if self._task is not None:
            step_one(self.game, self._replay, self._task)
            self._task = None
        self._note_events(replay)
        while (count := int(replay["move_count"])) < state["move_count"]:
            legal = legal_actions(replay)
            action = self.asked.get(count, legal[0])
            name = self.game.move_name(replay, action) if action in legal else ILLEGAL
            self._moves.append((int(replay["turn"]), action, name))
            step_one(self.game, self._replay, loop.MOVE, action)
            self._note_events(replay)

    def _note_events(self, state: Any) -> None:
        if (count := int(state["history_count"])) > self._event_count:
            self._events += name_events(self.game, events_since(state, self._event_count))
            self._event_count = count
