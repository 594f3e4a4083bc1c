"""A user's object with `act(view)`, as an agent."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from agents.base import Agent
from agents.bot_folders import enter
from agents.user_bots.event_loop import awaited
from agents.user_bots.faults import IllegalMoveError, raised
from uno_env import View
from uno_env.core.structs import Array
from uno_env.inputs.checks import whole_numbers


class ObjectBot(Agent):
    """Its actions are checked, and its other attributes show through."""

    folder: Path | None = None
    """Where its file lies, if it came from one."""

    def __init__(self, inner: Any, seed: int = 0) -> None:
        super().__init__(seed)
        self.inner = inner

    def __getattr__(self, name: str) -> Any:
        if name == "inner" or name.startswith("__"):
            raise AttributeError(name)
        found = getattr(self.inner, name)
        return functools.partial(self._call, found) if self.folder and inspect.ismethod(found) else found

    def _call(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        enter(self.folder)
        return method(*arguments, **keywords)

    def act(self, view: View) -> Array:
        legal, unanswered = view.action_mask.copy(), np.full(len(view), -1, np.int64)
        try:
            answer = awaited(self._call(self.inner.act, view))
        except (Exception, SystemExit) as error:
            raise raised(self.name, error, [], unanswered) from error
        try:
            actions = whole_numbers("its actions", answer, len(view)).copy()
        except (ValueError, RuntimeError) as error:
            raise IllegalMoveError(self.name, f"answered badly: {error}", [], unanswered) from None
        in_space = (actions >= 0) & (actions < legal.shape[1])
        allowed = in_space & legal[np.arange(len(view)), np.where(in_space, actions, 0)]
        if wrong := np.flatnonzero(~allowed & legal.any(axis=1)).tolist():
            moves = ", ".join(f"{name} ({action})" for name, action in view.legal_moves(wrong[0]).items())
            problem = f"returned action {actions[wrong[0]]}, which is no legal move; legal: {moves}"
            raise IllegalMoveError(self.name, problem, wrong, actions)
        return actions
