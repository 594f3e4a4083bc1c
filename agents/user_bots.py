"""Users' functions and classes, as agents."""

import functools
import hashlib
import inspect
import traceback
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.base import Agent
from agents.bot_folders import OURS, enter
from agents.importing import file_of, one_line
from uno_env import Game, Table, View
from uno_env.core.structs import Array
from uno_env.engine.events import EventLog
from uno_env.engine.table import Tables
from uno_env.inputs.checks import InputError, brief, plain_word, whole_numbers

MEMORIES_KEPT = 2**18


class BotError(InputError):
    """A user's bot raised, or chose no legal move.

    `games` are the places in the view that it failed on, or empty if it failed on the view as a whole.
    `actions` has its moves in the other games, with -1 where there is none yet. `details` is its traceback.
    """

    def __init__(self, bot: str, problem: str, games: list[int], actions: Array, details: str = "") -> None:
        super().__init__(problem)
        self.args = bot, problem, games, actions, details  # from which it is unpickled
        self.bot, self.problem, self.games, self.actions, self.details = bot, problem, games, actions, details

    def __str__(self) -> str:
        return f"bot {self.bot} {self.problem}"


class DescribedError(Exception):
    """A bot's fault that is in words already, as from another process: the problem, and the traceback."""


def describe_fault(error: BaseException) -> tuple[str, str]:
    if isinstance(error, DescribedError):
        return error.args[0], error.args[1]
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] in OURS:
        frames = frames.tb_next
    details = "".join(traceback.format_exception(type(error), error, frames))
    return f"raised {type(error).__name__}: {error}", details


def raised(bot: str, error: BaseException, games: list[int], actions: Array) -> BotError:
    problem, details = describe_fault(error)
    return BotError(bot, problem, games, actions, details)


Owner = tuple[int, int]
"""A game's id and a seat, which own a memory."""


class Decisions(NamedTuple):
    tables: Tables
    owners: list[Owner]
    firsts: list[bool]
    """Whether each is its owner's first."""


class UserBot(Agent):
    folder: Path | None = None
    """Where its file lies, if it came from one."""


class FunctionBot(UserBot):
    """A function from one seat's table to a move's name."""

    def __init__(self, function: Callable[[Table], Any], seed: int = 0) -> None:
        super().__init__(seed)
        self.function = function
        self._memories: dict[Owner, dict[Any, Any]] = {}

    def act(self, view: View) -> Array:
        actions = np.full(len(view), -1, np.int64)
        try:
            for i, action in enumerate(self.answers(view)):
                actions[i] = action
        except DescribedError as error:
            raise raised(self.name, error, [int(actions.argmin())], actions) from error.__cause__
        return actions

    act_apart = act

    def answers(self, view: View) -> Iterator[int]:
        tables, logs = view.tables(self.seed, range(len(view)))
        return self.decide(view.game, Decisions(tables, owners_of(view), view.first.tolist()), logs)

    def decide(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> Iterator[int]:
        """The function is called once for each action that is taken from here."""
        enter(self.folder)
        tables, owners, firsts = decisions
        for i, (table, owner, first) in enumerate(zip(tables.each(game, logs), owners, firsts, strict=True)):
            if first or owner not in self._memories:
                self._memories[owner] = {}
                if len(self._memories) > MEMORIES_KEPT:  # nobody calls `finish`: forget the oldest game
                    del self._memories[next(iter(self._memories))]
            table.memory = self._memories[owner]
            yield _action_of(self._ask(table), tables, i) if table.legal_moves else 0

    def _ask(self, table: Table) -> Any:
        try:
            return self.function(table)
        except (Exception, SystemExit) as error:
            raise DescribedError(*describe_fault(error)) from error

    def finish(self, view: View, rewards: Array) -> None:
        self.forget(owners_of(view))

    def forget(self, owners: list[Owner]) -> None:
        for owner in owners:
            self._memories.pop(owner, None)


def _action_of(move: Any, tables: Tables, i: int) -> int:
    if isinstance(move, str):
        try:
            return tables.action_of(i, move)
        except ValueError:
            for name, action in tables.legal_moves(i).items():
                if plain_word(name) == plain_word(move):
                    return action
    legal = tables.legal_moves(i)
    raise DescribedError(f"returned {brief(move)}, which is no legal move; legal: {', '.join(legal)}", "")


def owners_of(view: View) -> list[Owner]:
    return list(zip(view.game_id.tolist(), view.seat.tolist(), strict=True))


class ObjectBot(UserBot):
    """A user's object with `act(view)`. Its actions are checked, and its other attributes show through."""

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
            answer = self._call(self.inner.act, view)
        except (Exception, SystemExit) as error:
            raise raised(self.name, error, [], unanswered) from error
        try:
            actions = whole_numbers("its actions", answer, len(view)).copy()
        except (ValueError, RuntimeError) as error:
            raise BotError(self.name, f"answered badly: {error}", [], unanswered) from None
        in_space = (actions >= 0) & (actions < legal.shape[1])
        allowed = in_space & legal[np.arange(len(view)), np.where(in_space, actions, 0)]
        if wrong := np.flatnonzero(~allowed & legal.any(axis=1)).tolist():
            moves = ", ".join(f"{name} ({action})" for name, action in view.legal_moves(wrong[0]).items())
            problem = f"returned action {actions[wrong[0]]}, which is no legal move; legal: {moves}"
            raise BotError(self.name, problem, wrong, actions)
        return actions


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
        agent: UserBot = ObjectBot(bot, seed)
    elif callable(bot) and not inspect.isclass(bot):
        agent = FunctionBot(_bind(bot, parameters, name), seed)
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
