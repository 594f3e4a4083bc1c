"""A user's bot in a process of its own. That keeps its modules and its crashes apart; it is no sandbox."""

import math
import time
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

import agents
import uno_env
from agents.specs import Spec
from agents.user_bots import derived_seed
from agents.user_bots.event_loop import awaited
from agents.user_bots.faults import DescribedError, describe_fault
from agents.user_bots.functions import AsyncBot, Decisions, FunctionBot, Owner, Reply, too_late
from agents.user_bots.objects import ObjectBot
from training.jobs.child import Child, ChildLostError
from training.tournaments.global_generators import seed_globals, with_own_generators
from training.tournaments.settings import Settings
from uno_env.core.structs import HISTORY, Array
from uno_env.engine.events import EventLog
from uno_env.inputs.checks import InputError

LEAST_LOADING_SECONDS = 30
SENT_EVERY = HISTORY * 3 // 4
"""Events. Any that have left a game's state by then must be found by a replay, which is slow."""

OlderEvents = dict[Owner, tuple[int, "array[int]"]]
"""The number of the first, and their codes."""


class BotProcess:
    """The parent's end. The process starts at once, and again after it has died."""

    def __init__(self, spec: Spec, settings: Settings, game: uno_env.Game) -> None:
        self.move_seconds = settings.move_seconds
        self._loading = spec, settings.seed, game, settings.retries, settings.move_seconds
        self._child: Child | None = None
        self._answers: Iterator[Any] = iter(())
        self.timed_out = False
        self.seconds = 0.0
        """How long the bot has thought, by its own clock."""
        self._start()

    def _start(self) -> None:
        self._child, self.fingerprint = Child(), self._loading[0].fingerprint()
        limit = self.move_seconds and max(LEAST_LOADING_SECONDS, 10 * self.move_seconds)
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
        if isinstance(traits, dict):
            return ObjectBot(_Object(self, seed, traits), seed)
        return (_Async if traits is AsyncBot else _Function)(self, seed)

    def running(self) -> Child:
        if self._child is None:
            self._start()
            self.agent()
        assert self._child
        return self._child

    def ask(self, function: Any, *arguments: Any) -> Any:
        (answer,) = self.ask_each(function, *arguments)
        return answer

    def ask_each(self, function: Any, *arguments: Any) -> Iterator[Any]:
        """Start the function there. The values that it yields or lists each have the time limit."""
        with suppress(DescribedError):
            list(self._answers)  # nobody has read them, if another bot's fault halted play
        child, self.timed_out = self.running(), False
        child.send(_guarded, function, *arguments, seconds=self.move_seconds)
        self._answers = self._receive(child)
        return self._answers

    def _receive(self, child: Child) -> Iterator[Any]:
        fault = None
        try:
            for fault, answer, seconds in child.receive_each():
                self.seconds += seconds
                if not fault:
                    yield answer
        except ChildLostError as lost:
            self._child, self.timed_out = None, lost.timed_out
            fault = too_late(self.move_seconds) if lost.timed_out else f"died with status {lost.status}", ""
        if fault:
            raise DescribedError(*fault)

    def close(self) -> None:
        if self._child:
            self._child.close()


class _Function(FunctionBot):
    """Tables are made here, so that nothing hidden goes to the bot. Its memories stay there."""

    def __init__(self, process: BotProcess, seed: int) -> None:
        agents.Agent.__init__(self, seed)
        self._process = process
        self._child: Child | None = None
        self._told: dict[Owner, int] = {}
        """How many of each game's events that child has been sent."""
        self._over: list[Owner] = []
        self._ahead: dict[uno_env.View, Iterator[int | Reply]] = {}

    def begin_acting(self, view: uno_env.View) -> None:
        if self._process.move_seconds is None:  # or nobody would watch its clock while the other bot thinks
            self._ahead = {view: super().answers(view)}

    def answers(self, view: uno_env.View) -> Iterator[int | Reply]:
        return self._ahead.pop(view, None) or super().answers(view)

    def decide(
        self, game: uno_env.Game, decisions: Decisions, logs: Iterable[EventLog]
    ) -> Iterator[int | Reply]:
        return self._send(_decide, game, decisions, logs)

    def _send(
        self, function: Any, game: uno_env.Game, decisions: Decisions, logs: Iterable[EventLog]
    ) -> Iterator[Any]:
        if (child := self._process.running()) is not self._child:
            self._child, self._told = child, {}
        over, self._over = self._over, []
        return self._process.ask_each(function, decisions, self._older_events(game, decisions, logs), over)

    def _older_events(
        self, game: uno_env.Game, decisions: Decisions, logs: Iterable[EventLog]
    ) -> OlderEvents:
        """A table brings the last 64 events, and the others go ahead of it, each once."""
        known, older = decisions.tables.knowledge(game), {}
        for i, (owner, count, log) in enumerate(
            zip(decisions.owners, known["history_count"].tolist(), logs, strict=True)
        ):
            if count - (told := self._told.get(owner, 0)) > SENT_EVERY:
                log.note(known[i])
                older[owner], self._told[owner] = (told, log.codes[told:count]), count
        return older

    def forget(self, owners: list[Owner]) -> None:
        self._over += owners
        for owner in owners:
            self._told.pop(owner, None)


class _Async(_Function, AsyncBot):
    """A lost process is a move's fault only if no other was under way. Otherwise the move is asked again."""

    begin_acting = None  # type: ignore[assignment]

    def __init__(self, process: BotProcess, seed: int) -> None:
        super().__init__(process, seed)
        self._due: dict[Owner, tuple[Child | None, float]] = {}
        """Who has each started move, and when its time is up."""

    def start(self, game: uno_env.Game, decisions: Decisions, logs: Iterable[EventLog]) -> None:
        with suppress(DescribedError):
            list(self._send(_start, game, decisions, logs))
        deadline = time.perf_counter() + (self._process.move_seconds or math.inf)
        self._due |= dict.fromkeys(decisions.owners, (self._child, deadline))

    def answered(self, seconds: float) -> list[Owner]:
        done = []
        with suppress(DescribedError):
            done = self._process.ask(_answered, seconds)
        child, now = self._process.running(), time.perf_counter()
        return [one for one, (its, due) in self._due.items() if one in done or its is not child or due < now]

    def decide(
        self, game: uno_env.Game, decisions: Decisions, logs: Iterable[EventLog]
    ) -> Iterator[int | Reply]:
        for owner in decisions.owners:
            self._due.pop(owner, None)
        child, logs = self._process.running(), list(logs)
        if any(its is child for its, _ in self._due.values()):
            try:
                return iter(list(super().decide(game, decisions, logs)))
            except DescribedError:
                if self._process.running() is child:
                    raise
        return super().decide(game, decisions, logs)

    def cancel(self) -> None:
        """Its process is about to end."""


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
_game: Any = None
_logs: dict[Owner, EventLog] = {}


def _load(spec: Spec, seed: int, game: uno_env.Game, retries: int, move_seconds: float | None) -> Any:
    """A function's kind, or a class's traits."""
    global _bot, _game
    seed_globals(derived_seed(seed))
    _bot, _game = spec.load(seed), game
    if isinstance(_bot, AsyncBot):
        _bot.function, _bot.move_seconds = with_own_generators(_bot.function), move_seconds
    if isinstance(_bot, FunctionBot):
        _bot.retries = retries
        return type(_bot)
    traits = _bot.traits
    traits.check(game)
    return {
        "reads_events": traits.reads_events,
        "games_at_once": traits.games_at_once,
        "finishes": bool(traits.finish),
    }


def _guarded(function: Any, *arguments: Any) -> Iterator[tuple[tuple[str, str] | None, Any, float]]:
    """A fault or an answer, and the seconds that it took, until the first fault."""
    started = time.perf_counter()
    try:
        for answer in function(*arguments):
            yield None, answer, time.perf_counter() - started
            started = time.perf_counter()
    except BaseException as error:
        yield describe_fault(error), None, time.perf_counter() - started


def _logs_of(decisions: Decisions, older: OlderEvents, over: list[Owner]) -> Iterator[EventLog]:
    _bot.forget(over)
    for owner in over:
        _logs.pop(owner, None)
    for owner, stretch in older.items():
        _logs.setdefault(owner, EventLog(_game)).note_codes(*stretch)
    return (_logs.get(owner) or EventLog(_game) for owner in decisions.owners)


def _decide(decisions: Decisions, older: OlderEvents, over: list[Owner]) -> Iterator[int | Reply]:
    answers = _bot.decide(_game, decisions, _logs_of(decisions, older, over))
    for key in decisions.tables.keys:
        if not isinstance(_bot, AsyncBot):
            seed_globals(key + 1)
        yield next(answers)


def _start(decisions: Decisions, older: OlderEvents, over: list[Owner]) -> list[None]:
    _bot.start(_game, decisions, _logs_of(decisions, older, over))
    return []


def _answered(seconds: float) -> list[list[Owner]]:
    return [_bot.answered(seconds)]


def _act(view: uno_env.View, key: int) -> list[Array]:
    seed_globals(key)
    actions = np.asarray(awaited(getattr(_bot, "inner", _bot).act(view)))
    return [actions if actions.dtype.kind in "biuf" else actions.astype(str)]


def _finish(view: uno_env.View, rewards: Array) -> list[None]:
    _bot.finish(view, rewards)
    return [None]
