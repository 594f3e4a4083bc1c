"""The Agent protocol, and the optional members that an agent may have."""

from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Any, Protocol, runtime_checkable

from uno_env.core.structs import Array
from uno_env.engine.view import View
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError


@runtime_checkable
class Agent(Protocol):
    """Whatever chooses moves from views.

    It may also have `finish(view, rewards)`, which is told of the games that are over and of its seats'
    total rewards in them; `assess(view)`, which returns each move's probability and a value;
    `policy(view)`, which returns the probabilities with which `act` really moves; and `check(game)`, which
    raises a ValueError before play if it cannot play this game. One that never reads `view.events` or
    `view.table` can set `reads_events = False`, which makes its games faster.
    """

    def act(self, view: View) -> Array:
        """One action for each game in the view."""
        ...


class Traits:
    """An agent's optional members, looked up once. Each is None if the agent lacks it."""

    def __init__(self, agent: Any) -> None:
        self.finish: Callable[[View, Array], None] | None = getattr(agent, "finish", None)
        self.assess: Callable[[View], tuple[Array, Array]] | None = getattr(agent, "assess", None)
        policy = getattr(agent, "policy", None)  # many bots keep a network under this name
        self.policy: Callable[[View], Array] | None = (
            policy if isinstance(policy, MethodType | partial) else None
        )
        self.begin_acting: Callable[[View], None] | None = getattr(agent, "begin_acting", None)
        """Not part of the interface: it gets the next view to act on, before any other agent acts."""
        self.reads_events = bool(getattr(agent, "reads_events", agent is not None))
        self.games_at_once: int | None = getattr(agent, "games_at_once", None)
        self.game: Game | None = game if isinstance(game := getattr(agent, "game", None), Game) else None
        """The game that it was trained for."""
        self._check: Callable[[Game], None] | None = getattr(agent, "check", None)

    def plays(self, game: Game) -> bool:
        try:
            self.check(game)
        except InputError:
            return False
        return True

    def check(self, game: Game) -> None:
        """Raise an InputError if the agent says that it cannot play this game."""
        try:
            if self._check is not None:
                self._check(game)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(str(error)) from error
