"""What all agents that `load` returns have in common."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from uno_env import View
from uno_env.core.structs import Array
from uno_env.engine.agent import Traits
from uno_env.inputs.checks import InputError, brief, whole_number


def checked_temperature(temperature: Any) -> float:
    if isinstance(temperature, bool | str) or not 0 <= temperature < math.inf:
        raise InputError(f"temperature must be a number of at least 0, not {brief(temperature)}")
    return float(temperature)


def normalised(odds: Array) -> Array:
    """Rows that add up to 1. That of a seat with no move stays 0."""
    totals = odds.sum(axis=1, keepdims=True)
    return odds / np.where(totals > 0, totals, 1)


def sampled(view: View, probabilities: Array, seed: int) -> Array:
    """A move for each game, by its decision's own random key."""
    bounds = probabilities.cumsum(axis=1)
    drawn = (view.random_keys(seed) >> 10) * 2.0**-53 * bounds[:, -1]
    return (bounds > drawn[:, None]).argmax(axis=1)


class Assessment(NamedTuple):
    probabilities: Array
    """(games, A) float32: 0 for illegal moves."""
    value: Array
    """(games,) float32: the reward that the seat expects from here on."""


class Agent(ABC):
    """An optional base for users' agents. `uno_env.Agent` lists the further methods that one may have."""

    name = ""
    """The label, or the name as it was given to `load`."""
    version: str | None = None
    """A built-in agent's versioned name, such as `heuristic-v0`."""
    seed = 0
    act_apart: Callable[..., Array] | None = None
    """Not part of the interface: `act`, if each game gets the move that it would get in a view of its own."""
    reads_only_observations = False
    """Not part of the interface: its moves depend on nothing but observations, masks and chance."""

    def __init__(self, seed: int = 0) -> None:
        self.seed = whole_number("seed", seed, 0)

    @functools.cached_property
    def traits(self) -> Traits:
        return Traits(self)

    @abstractmethod
    def act(self, view: View) -> Array:
        """One action for each game in the view."""

    def choose(self, env: Any) -> int:
        """The action for the seat to move in one PettingZoo env."""
        view = getattr(env, "unwrapped", env).view()
        if not view.action_mask.any():
            raise InputError("the game is over, so there is no move to choose: step None")
        return int(self.act(view)[0])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"
