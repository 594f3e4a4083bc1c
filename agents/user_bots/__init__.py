"""Users' functions and classes, as agents."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from typing import Any

from agents.base import Agent
from agents.importing import file_of, one_line
from agents.user_bots.functions import AsyncBot, FunctionBot
from agents.user_bots.objects import ObjectBot
from uno_env import Table
from uno_env.inputs.checks import InputError


def derived_seed(seed: int) -> int:
    """For a user's code, in place of a seed that also deals the cards. It cannot be turned back."""
    return int.from_bytes(hashlib.sha256(f"bot {seed}".encode()).digest()[:4]) >> 1


def adopt(bot: Any, seed: int, own_seed: int, parameters: dict[str, Any], target: str | None = None) -> Agent:
    """A function, a class or an object as an Agent. One that `load` made passes through.

    `own_seed` is what a class gets to see.
    """
    name = target or getattr(bot, "name", None) or getattr(bot, "__name__", type(bot).__name__)
    if inspect.isclass(bot) and hasattr(bot, "act"):
        bot, parameters = _construct(bot, own_seed, parameters, name), {}
    if hasattr(bot, "act"):
        if parameters:
            raise InputError(f"agent {name} is already made, so it takes no {', '.join(parameters)}")
        if isinstance(bot, Agent) and type(bot).__module__.startswith("agents."):
            return bot
        agent: FunctionBot | ObjectBot = ObjectBot(bot, seed)
    elif callable(bot) and not inspect.isclass(bot):
        is_async = any(map(inspect.iscoroutinefunction, (bot, type(bot).__call__)))
        agent = (AsyncBot if is_async else FunctionBot)(_bind(bot, parameters, name), seed)
    else:
        raise InputError(f"{name} is no agent: that is a name, a function of a table, or has act(view)")
    agent.name = str(name)
    agent.folder = file.resolve().parent if target and (file := file_of(target)) else None
    return agent


def _bind(function: Any, parameters: dict[str, Any], name: str) -> Callable[[Table], Any]:
    try:
        inspect.signature(function).bind(None, **parameters)
    except TypeError as error:
        raise InputError(f"bot {name} cannot be called with a table: {error}") from None
    return functools.partial(function, **parameters) if parameters else function


def _construct(kind: type, seed: int, parameters: dict[str, Any], name: str) -> Any:
    if "seed" in inspect.signature(kind).parameters:
        parameters = {"seed": seed, **parameters}
    try:
        return kind(**parameters)
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot make bot {name}: {one_line(error)}") from error
