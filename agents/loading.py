"""From a name to an agent."""

import os
from collections.abc import Mapping
from typing import Any

from agents import specs, user_bots
from agents.base import Agent
from agents.built_in import NEWEST
from uno_env.inputs.checks import whole_number


def load(agent: Any, seed: int = 0, **parameters: Any) -> Agent:
    """The agent of this name. A function of a table, an Agent class or an Agent object will do too.

    A name is a built-in (`random`, `heuristic`, ...), a `policy.safetensors` or its run folder,
    `path/bot.py:name` or `package.module:name`. It may start with `label=`, and end with
    `(parameter=value, ...)`, which is the same as passing `parameters`.
    """
    seed = whole_number("seed", seed, 0)
    return _load(agent, seed, seed, parameters, NEWEST)


def load_player(agent: Any, seed: int, versions: Mapping[str, str] = NEWEST) -> Agent:
    """`load` for a tool whose `seed` also deals the cards, so that no user's class may be handed it."""
    seed = whole_number("seed", seed, 0)
    return _load(agent, seed, user_bots.derived_seed(seed), {}, versions)


def _load(
    agent: Any, seed: int, own_seed: int, parameters: dict[str, Any], versions: Mapping[str, str]
) -> Agent:
    if not isinstance(agent, str | os.PathLike):
        return user_bots.adopt(agent, seed, own_seed, parameters)
    return specs.parse(os.fspath(agent), versions).load(seed, parameters, own_seed)
