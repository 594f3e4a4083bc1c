"""From a name to an agent."""

import importlib
import inspect
import os
from pathlib import Path
from typing import Any

from agents import importing, specs, user_bots
from agents.base import Agent
from uno_env.inputs.checks import brief, plain_word, suggestion, whole_number
from uno_env.inputs.files import POLICY_FILE

# Versioned name -> class. A bare name means its last entry.
BUILT_IN = {
    "uniform-v0": "agents.baselines:Uniform",
    "random-v0": "agents.baselines:Random",
    "heuristic-v0": "agents.heuristic:Heuristic",
    "pretrained-v0": "agents.pretrained:Pretrained",
    "search-v0": "agents.search:Search",
    "rlcard-v0": "agents.rlcard_rule:RLCardRule",
}
_NEWEST = {version.rpartition("-")[0]: version for version in BUILT_IN}


def load(agent: Any, seed: int = 0, **parameters: Any) -> Agent:
    """The agent of this name. A function of a table, an Agent class or an Agent object will do too.

    A name is a built-in (`random`, `heuristic`, ...), a `policy.safetensors` or its run folder,
    `path/bot.py:name` or `package.module:name`. It may start with `label=`, and end with
    `(parameter=value, ...)`, which is the same as passing `parameters`.
    """
    seed = whole_number("seed", seed, 0)
    if not isinstance(agent, str | os.PathLike):
        return user_bots.adopt(agent, seed, parameters)
    name = specs.parse(os.fspath(agent))
    loaded = _build(name.target, seed, {**name.parameters, **parameters})
    loaded.name = name.label
    return loaded


def built_in(target: str) -> str | None:
    """The versioned name of a built-in agent, or None for any other."""
    word = plain_word(target).replace("_v", "-v")
    return word if word in BUILT_IN else _NEWEST.get(word)


def is_network(target: str) -> bool:
    """A folder that only happens to share a built-in's name holds no policy, and does not hide it."""
    path = Path(target).expanduser() if specs.exists(target) else None
    return path is not None and (not built_in(target) or (path / POLICY_FILE).exists())


def is_user_code(name: str) -> bool:
    """Whether this name is `path/bot.py:name` or `package.module:name`."""
    target = specs.parse(name).target
    return ":" in target and not (is_network(target) or target.endswith(".safetensors"))


def _build(target: str, seed: int, parameters: dict[str, Any]) -> Agent:
    if is_network(target):
        if target.endswith(".py"):
            raise ValueError(f"name the bot's function or class too, as in {target}:choose")
        from agents.networks.agent import load_network

        return _call(target, load_network, Path(target).expanduser(), seed=seed, parameters=parameters)
    if version := built_in(target):
        module, kind = BUILT_IN[version].split(":")
        agent = _call(
            target, getattr(importlib.import_module(module), kind), seed=seed, parameters=parameters
        )
        agent.version = version
        return agent
    if is_user_code(target):
        return user_bots.adopt(importing.find(target), seed, parameters, target)
    if "/" in target or "\\" in target or "." in target:
        raise ValueError(f"no such file or folder for an agent: {target}")
    raise ValueError(f"unknown agent {brief(target)}; {suggestion(target, _NEWEST)}")


def _call(target: str, make: Any, *first: Any, seed: int, parameters: dict[str, Any]) -> Agent:
    known = list(inspect.signature(make).parameters)[len(first) :]
    for key in parameters:
        if key not in known:
            raise ValueError(f"agent {target} has no parameter {brief(key)}; {suggestion(key, known)}")
    return make(*first, **{"seed": seed, **parameters})
