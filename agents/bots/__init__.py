"""Users' functions and classes, as agents."""

import functools
import hashlib
import inspect
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

import numpy as np

from agents.bots.files import file_of
from agents.bots.host import Host
from agents.bots.importing import one_line
from agents.bots.process import ProcessHost
from agents.bots.replies import BotError, Reply
from uno_env import Agent, Game, Table, View
from uno_env.core.structs import Array
from uno_env.engine.agent import memory_keys
from uno_env.inputs.checks import InputError


class Bot(Agent):
    """It plays by the replies of a host. The other attributes of a user's object show through."""

    def __init__(self, name: str, host: Host | ProcessHost, seed: int) -> None:
        super().__init__(seed)
        self.name, self.host, traits = name, host, host.traits
        self.reads_events, self.games_at_once = traits.reads_events, traits.games_at_once
        self.batch_invariant = traits.is_function
        if traits.finishes:
            self.finish = self._finish
        if own := host.object:
            self.game, self.assess, self.policy = own.game, own.assess, own.policy
            self.move_values = own.move_values
            self.worlds = own.worlds  # type: ignore[method-assign]

    def __getattr__(self, name: str) -> Any:
        if name == "host" or name.startswith("__") or not self.host.object:
            raise AttributeError(name)
        return getattr(self.host.object.inner, name)

    def check(self, game: Game) -> None:
        if self.host.object:
            self.host.object.check(game)

    def act(self, view: View) -> Array:
        reply = self.reply(self.ask(view))
        for place, remark in reply.remarks.items():
            if remark.fault:
                raise BotError(self.name, remark.fault, memory_keys(view)[max(place, 0)])
        return np.array(reply.actions, np.int64)

    def ask(self, view: View) -> Future[Reply]:
        """A bot that is `async`, or in another process, thinks while the caller goes on."""
        return self.host.send(view, self.seed)

    def reply(self, asked: Future[Reply]) -> Reply:
        while not asked.done():
            self.host.wait(1)
        return asked.result()

    def _finish(self, view: View, rewards: Array) -> None:
        fault = self.host.finish(view, rewards)
        if fault and not self.host.terms.forfeit:  # the game is over, so there is nothing to forfeit
            raise BotError(self.name, fault, memory_keys(view)[0])


def derived_seed(seed: int) -> int:
    """For a user's code, in place of a seed that also deals the cards. It cannot be turned back."""
    return int.from_bytes(hashlib.sha256(f"bot {seed}".encode()).digest()[:4]) >> 1


def adapt(bot: Any, seed: int, own_seed: int, parameters: dict[str, Any], target: str | None = None) -> Agent:
    """A function, a class or an object as an Agent. One that `load` made passes through.

    `own_seed` is what a class gets to see.
    """
    name = str(target or getattr(bot, "name", None) or getattr(bot, "__name__", type(bot).__name__))
    if inspect.isclass(bot) and hasattr(bot, "act"):
        bot, parameters = _construct(bot, own_seed, parameters, name), {}
    if hasattr(bot, "act"):
        if parameters:
            raise InputError(f"agent {name} is already made, so it takes no {', '.join(parameters)}")
        if isinstance(bot, Agent) and type(bot).__module__.startswith("agents.") and "act" not in vars(bot):
            return bot
    elif callable(bot) and not inspect.isclass(bot):
        bot = _bind(bot, parameters, name)
    else:
        raise InputError(f"{name} is no agent: that is a name, a function of a table, or has act(view)")
    file = target and file_of(target)
    return Bot(name, Host(bot, file.resolve().parent if file else None), seed)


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
