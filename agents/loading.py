"""From a name to an agent."""

import os
from typing import Any

from agents import specs, user_bots
from agents.base import Agent
from uno_env.inputs.checks import whole_number


def load(agent: Any, seed: int = 0, **parameters: Any) -> Agent:
    """The agent of this name. A function of a table, an Agent class or an Agent object will do too.

    A name is a built-in (`random`, `heuristic`, ...), a `policy.safetensors` or its run folder,
    `path/bot.py:name` or `package.module:name`. It may start with `label=`, and end with
    `(parameter=value, ...)`, which is the same as passing `parameters`.
    """
    seed = whole_number("seed", seed, 0)
    if not isinstance(agent, str | os.PathLike):
        return user_bots.adopt(agent, seed, parameters)
    return specs.parse(os.fspath(agent)).load(seed, **parameters)
