"""The base class of all agents, and how any object with an `act` becomes one."""

import inspect
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from types import MethodType
from typing import Any, NamedTuple

from uno_env.core.structs import Array
from uno_env.engine.view import View
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError, whole_number

SHIPPED_BELIEF = "agents.beliefs:shipped_belief"
"""From a game to a belief or None. It lies above the engine, as the games do above their table."""

Belief = Callable[[View], Array]
"""It gives the odds for `view.deal`."""
Method = MethodType | partial
"""The methods of an object from a user's file come wrapped."""
MemoryKey = tuple[int, int]
"""A game's id and a seat."""


class Assessment(NamedTuple):
    probabilities: Array
    """(games, A) float32: 0 for illegal moves."""
    value: Array
    """(games,) float32: the reward that the seat expects from here on."""


class Agent(ABC):
    """Whatever chooses moves from views. A subclass needs only `act`."""

    name = ""
    """The label, or the name as it was given to `agents.load`."""
    version: str | None = None
    """A built-in agent's versioned name, such as `heuristic-v0`."""
    seed = 0
    game: Game | None = None
    """The game that it was trained for."""
    games_at_once: int | None = None
    """The most games in one of a tournament's batches."""
    reads_events = True
    """Games run faster for an agent that never reads `view.events` or `view.table`."""
    reads_only_observations = False
    """Its moves depend on nothing but observations, masks and chance."""
    batch_invariant = False
    """Each game gets the move that it would get in a view of its own."""

    assess: Callable[[View], Assessment] | None = None
    """Each move's probability, and a value."""
    policy: Callable[[View], Array] | None = None
    """The probabilities with which `act` really moves."""
    move_values: Callable[[View], Array] | None = None
    """(games, A): the reward that it expects after each move, or NaN for one that it has not valued."""
    finish: Callable[[View, Array], None] | None = None
    """It is told of the games that are over, and of its seats' total rewards in them."""
    belief: Belief | None = None
    """What it has learnt of the cards that others hold."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = whole_number("seed", seed, 0)

    @property
    def is_thread_safe(self) -> bool:
        """It keeps no state and reads no other game, so threads may each ask it about some of the games."""
        return self.reads_only_observations and self.batch_invariant

    @abstractmethod
    def act(self, view: View) -> Array:
        """One action for each game in the view."""

    def worlds(self, view: View, count: int, seed: int = 0, *, skip_forced: bool = False) -> Any:
        """As `view.resample`, but as likely as the play so far makes them, and none that the rules forbid.

        Without a `belief` it takes the shipped one. For a deck that none reads, the worlds are even.
        """
        if belief := self.belief or pkgutil.resolve_name(SHIPPED_BELIEF)(view.game):
            return view.deal(belief(view), count, seed, skip_forced=skip_forced)
        return view.resample(count, seed, skip_forced=skip_forced)

    def check(self, game: Game) -> None:  # noqa: B027
        """Raise an InputError before play, if it cannot play this game."""

    def plays(self, game: Game) -> bool:
        try:
            self.check(game)
        except InputError:
            return False
        return True

    def choose(self, env: Any) -> int:
        """The action for the seat to move in one PettingZoo env."""
        view = getattr(env, "unwrapped", env).view()
        if not view.action_mask.any():
            raise InputError("the game is over, so there is no move to choose: step None")
        return int(self.act(view)[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class Adapter(Agent):
    """A user's object with `act(view)`, and with whichever of an agent's other members it has."""

    def __init__(self, inner: Any) -> None:
        self.inner, self.name = inner, type(inner).__name__
        self.games_at_once = getattr(inner, "games_at_once", None)
        self.finish = getattr(inner, "finish", None)
        self.reads_events = bool(self._about_act("reads_events", True))
        self.assess = self._about_act("assess", None)
        # Many bots keep a network under `policy`, a count under `worlds`, and a game's name under `game`.
        if isinstance(move_values := self._about_act("move_values", None), Method):
            self.move_values = move_values
        if isinstance(policy := self._about_act("policy", None), Method):
            self.policy = policy
        if isinstance(worlds := getattr(inner, "worlds", None), Method):
            self.worlds = worlds  # type: ignore[method-assign]
        if isinstance(game := getattr(inner, "game", None), Game):
            self.game = game

    def act(self, view: View) -> Array:
        return self.inner.act(view)

    def check(self, game: Game) -> None:
        try:
            if check := getattr(self.inner, "check", None):
                check(game)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(str(error)) from error

    def _about_act(self, name: str, default: Any) -> Any:
        """A member that describes `act`, unless it comes from a class or an object with another `act`."""
        bot = inspect.unwrap(self.inner)
        member = inspect.getattr_static(bot, name, None)
        if isinstance(member, MethodType) and member.__self__ is bot:  # a class's `__init__` has chosen it
            name_in_class = member.__name__
        elif name in getattr(bot, "__dict__", ()):
            return getattr(self.inner, name)
        else:
            name_in_class = name
        act = inspect.getattr_static(bot, "act", None)
        if kind := next((kind for kind in type(bot).__mro__ if name_in_class in vars(kind)), None):
            its_act = inspect.getattr_static(kind, "act", act)
            describes = its_act is act or getattr(its_act, "__isabstractmethod__", False)
        else:  # `__getattr__` may hand on another object's, which holds only if `act` is handed on too
            describes = member is not None or act is None
        return getattr(self.inner, name, default) if describes else default


def memory_keys(view: View) -> list[MemoryKey]:
    return list(zip(view.game_id.tolist(), view.seat.tolist(), strict=True))
