"""A user's bot in a process of its own. That keeps its modules and its crashes apart; it is no sandbox."""

import random
from typing import Any

import numpy as np

import agents
import uno_env
from agents.specs import Spec
from agents.user_bots import Decision, FunctionBot, ObjectBot, RelayedError, derived_seed, describe_fault
from training.jobs.child import Child, ChildLostError
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief

LEAST_LOADING_SECONDS = 30


class BotProcess:
    """The parent's end. The process starts at once, and again after it has died."""

    def __init__(self, spec: Spec, seed: int, game: uno_env.Game, move_seconds: float | None) -> None:
        self._loading, self._move_seconds = (spec, seed, game), move_seconds
        self._child: Child | None = None
        self.timed_out = False
        self._start()

    def _start(self) -> None:
        self._child, self.fingerprint = Child(), self._loading[0].fingerprint()
        limit = self._move_seconds and max(LEAST_LOADING_SECONDS, 10 * self._move_seconds)
        self._child.send(_load, *self._loading, seconds=limit)

    def agent(self) -> agents.Agent:
        """Wait for the bot to load, and return what stands for it here."""
        assert self._child
        try:
            traits = self._child.receive()
        except ChildLostError as lost:
            cause = "it took too long" if lost.timed_out else f"its process ended with status {lost.status}"
            raise InputError(f"cannot load {self._loading[0].name}: {cause}") from None
        seed = self._loading[1]
        return _Function(self, seed) if traits is None else ObjectBot(_Object(self, seed, traits), seed)

    def ask(self, function: Any, *arguments: Any) -> Any:
        self.timed_out = False
        if self._child is None:
            self._start()
            self.agent()
        assert self._child
        try:
            fault, answer = self._child.call(function, *arguments, seconds=self._move_seconds)
        except ChildLostError as lost:
            self._child, self.timed_out = None, lost.timed_out
            late = f"took more than {self._move_seconds} s over a move"
            raise RelayedError(late if lost.timed_out else f"died with status {lost.status}", "") from None
        if fault:
            raise RelayedError(*fault)
        return answer

    def close(self) -> None:
        if self._child:
            self._child.close()


class _Function(FunctionBot):
    """Tables are made here, so that nothing hidden goes to the bot. Its memories stay there."""

    def __init__(self, process: BotProcess, seed: int) -> None:
        agents.Agent.__init__(self, seed)
        self._process = process
        self._over: list[tuple[int, int]] = []

    def ask(self, table: uno_env.Table, decision: Decision) -> Any:
        over, self._over = self._over, []
        return self._process.ask(_choose, table, decision, over)

    def forget(self, owners: list[tuple[int, int]]) -> None:
        self._over += owners


class _Object:
    def __init__(self, process: BotProcess, seed: int, traits: dict[str, Any]) -> None:
        self._process, self._seed = process, seed
        self.reads_events, self.games_at_once = traits["reads_events"], traits["games_at_once"]
        if traits["finishes"]:
            self.finish = lambda view, rewards: process.ask(_finish, view, rewards)

    def act(self, view: uno_env.View) -> Array:
        _ = view.observation  # worked out here, so that the bot's clock does not run for it
        return self._process.ask(_act, view, int(view.random_keys(self._seed)[0]))


# What follows runs in the bot's process.

_bot: Any = None


def _load(spec: Spec, seed: int, game: uno_env.Game) -> dict[str, Any] | None:
    global _bot
    _seed_globals(derived_seed(seed))
    _bot = spec.load(seed)
    if isinstance(_bot, FunctionBot):
        return None
    traits = _bot.traits
    traits.check(game)
    return {
        "reads_events": traits.reads_events,
        "games_at_once": traits.games_at_once,
        "finishes": bool(traits.finish),
    }


def _seed_globals(key: int) -> None:
    """The process is the bot's alone, so even a bot that uses the global generators can repeat its games."""
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002


def _guarded(function: Any, *arguments: Any) -> tuple[tuple[str, str] | None, Any]:
    try:
        return None, function(*arguments)
    except BaseException as error:
        return describe_fault(error), None


def _choose(table: uno_env.Table, decision: Decision, over: list[tuple[int, int]]) -> Any:
    _bot.forget(over)
    _seed_globals(decision.random_key + 1)
    fault, move = _guarded(_bot.ask, table, decision)
    return fault, str(move) if isinstance(move, str) else _Shown(brief(move))


def _act(view: uno_env.View, key: int) -> Any:
    _seed_globals(key)
    fault, actions = _guarded(getattr(_bot, "inner", _bot).act, view)
    if fault is None:
        fault, actions = _guarded(np.asarray, actions)
    return fault, actions if fault or actions.dtype.kind in "biuf" else actions.astype(str)


def _finish(view: uno_env.View, rewards: Array) -> Any:
    return _guarded(_bot.finish, view, rewards)[0], None


class _Shown:
    """Stands for a value that is no move, and may be of a class that only the bot's process has."""

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return self.text
