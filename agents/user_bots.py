"""Users' functions and classes, as agents."""

import functools
import hashlib
import inspect
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.base import Agent
from agents.bot_folders import OURS, enter
from agents.importing import file_of, one_line
from uno_env import Table, View
from uno_env.core.structs import Array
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


class RelayedError(Exception):
    """A fault that happened in another process: its `args` are the problem and the traceback."""


def describe_fault(error: BaseException) -> tuple[str, str]:
    if isinstance(error, RelayedError):
        return error.args[0], error.args[1]
    frames = error.__traceback__
    while frames and frames.tb_frame.f_globals.get("__name__", "").partition(".")[0] in OURS:
        frames = frames.tb_next
    details = "".join(traceback.format_exception(type(error), error, frames))
    return f"raised {type(error).__name__}: {error}", details


def raised(bot: str, error: BaseException, games: list[int], actions: Array) -> BotError:
    problem, details = describe_fault(error)
    return BotError(bot, problem, games, actions, details)


class Decision(NamedTuple):
    """What a function's table does not say of itself."""

    owner: tuple[int, int]
    """The game's id and the seat, which own a memory."""
    first: bool
    random_key: int


class UserBot(Agent):
    folder: Path | None = None
    """Where its file lies, if it came from one."""


class FunctionBot(UserBot):
    """A function from one seat's table to a move's name."""

    def __init__(self, function: Callable[[Table], Any], seed: int = 0) -> None:
        super().__init__(seed)
        self.function = function
        self._memories: dict[tuple[int, int], dict[Any, Any]] = {}

    def act(self, view: View) -> Array:
        enter(self.folder)
        actions = np.full(len(view), -1, np.int64)
        decisions = map(Decision, _owners(view), view.first.tolist(), view.random_keys(self.seed).tolist())
        for i, decision in enumerate(decisions):
            table = view.table(i, self.seed)
            legal = dict(zip(table.legal_moves, view.action_mask[i].nonzero()[0].tolist(), strict=True))
            if not legal:
                actions[i] = 0
                continue
            try:
                move = self.ask(table, decision)
            except (Exception, SystemExit) as error:
                raise raised(self.name, error, [i], actions) from error
            if not (isinstance(move, str) and move in legal):
                spelt = {plain_word(name): name for name in legal}
                if not isinstance(move, str) or plain_word(move) not in spelt:
                    problem = f"returned {brief(move)}, which is no legal move; legal: {', '.join(legal)}"
                    raise BotError(self.name, problem, [i], actions)
                move = spelt[plain_word(move)]
            actions[i] = legal[move]
        return actions

    def ask(self, table: Table, decision: Decision) -> Any:
        if decision.first or decision.owner not in self._memories:
            self._memories[decision.owner] = {}
            if len(self._memories) > MEMORIES_KEPT:  # nobody calls `finish`: forget the oldest game
                del self._memories[next(iter(self._memories))]
        table.memory = self._memories[decision.owner]
        return self.function(table)

    def finish(self, view: View, rewards: Array) -> None:
        self.forget(_owners(view))

    def forget(self, owners: list[tuple[int, int]]) -> None:
        for owner in owners:
            self._memories.pop(owner, None)


def _owners(view: View) -> list[tuple[int, int]]:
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
