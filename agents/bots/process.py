"""A host in a process of its own. That keeps a bot's modules and its crashes apart; it is no sandbox."""

import math
import random
import time
import types
from array import array
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.bots.child import Child, ChildLostError, heartbeat
from agents.bots.host import Host, Terms, Traits
from agents.bots.opened import WRITTEN, Files, Watcher
from agents.bots.replies import WHOLE_VIEW, Decisions, Fault, Reply
from uno_env import Game, Table, View
from uno_env.core.structs import HISTORY, Array
from uno_env.engine.agent import MemoryKey, memory_keys
from uno_env.engine.events import EventLog
from uno_env.inputs.checks import InputError

LEAST_LOADING_SECONDS = 30
OUR_SECONDS = 300
"""A bot's clock starts when its own code does. Before that, our imports and kernels may take this long."""
SENT_EVERY = HISTORY * 3 // 4
"""Events. Any that have left a game's state by then must be found by a replay, which is slow."""


class Loader(NamedTuple):
    """How the process gets its bot, at first and again after it has died."""

    name: str
    folder: Path
    host: Callable[[], Host]
    """It is called there."""
    fingerprint: Callable[[], str]
    seed: int
    own_seed: int
    """For the global generators while the bot loads. `seed` may deal the cards, so no bot sees it."""


class News(NamedTuple):
    """What a function's process must hear before its next tables."""

    older_events: dict[MemoryKey, tuple[int, "array[int]"]]
    """A table brings its last 64 events. These go ahead of it: the number of the first, and their codes."""
    over: list[MemoryKey]


@dataclass
class Request:
    decisions: Decisions | View
    size: int
    reply: Future[Reply] = field(default_factory=Future)
    deadline: float = math.inf
    """When an `async` bot is taken to have blocked its event loop."""


class ProcessHost:
    """It is used as a `Host` is. A function's tables are made here, so that nothing hidden goes to it."""

    bot = object = None
    """Those of its `Host` are out of reach."""
    traits: Traits
    _child: Child | None

    def __init__(self, loader: Loader, game: Game, terms: Terms) -> None:
        """The bot starts to load at once. Call `await_loading` before anything else."""
        self.terms, self._loader, self._game = terms, loader, game
        self._requests: dict[int, Request] = {}
        self._tickets = count()
        self.opened: Files = {}
        """The files beside it that the bot has opened."""
        self._start_process()

    def await_loading(self) -> None:
        assert self._child
        try:
            self.traits = self._child.receive()
        except ChildLostError as lost:
            cause = "it took too long" if lost.timed_out else f"its process ended with status {lost.status}"
            raise InputError(f"cannot load {self._loader.name}: {cause}") from None

    def send(self, view: View, seed: int) -> Future[Reply]:
        if not self.traits.is_function:
            _ = view.observation  # worked out here, so that the bot's clock does not run for it
        request = Request(Decisions.of(view, seed) if self.traits.is_function else view, len(view))
        self._hand_over(request)
        return request.reply

    def wait(self, seconds: float) -> None:
        """A bot that is not `async` is waited for until it has replied."""
        if not self._requests:
            return
        assert self._child
        try:
            if self.traits.is_async:
                self._child.send(_collect, seconds, seconds=self._time_limit(seconds))
            for ticket, reply in self._child.receive().items():
                self.opened |= {
                    name: one for name, one in reply.opened.items() if self.opened.get(name) != WRITTEN
                }
                self._requests.pop(ticket).reply.set_result(reply)
        except ChildLostError as lost:
            self._recover(lost)
        if any(request.deadline < time.perf_counter() for request in self._requests.values()):
            self._recover(ChildLostError(0, timed_out=True))

    def finish(self, view: View, rewards: Array) -> Fault | None:
        if self.traits.is_function:
            self._over += (keys := memory_keys(view))
            for key in keys:
                self._told.pop(key, None)
            return None
        (child := self._idle_child()).send(_finish, view, rewards, seconds=self.terms.move_seconds)
        try:
            return child.receive()
        except ChildLostError as lost:
            self.close()
            return self._fault_of(lost)

    def close(self) -> None:
        if self._child:
            self._child.close()
        self._child = None

    def _start_process(self) -> None:
        self._child = Child()
        self.fingerprint = self._loader.fingerprint()
        """Of the bot as it was last loaded."""
        self._told: dict[MemoryKey, int] = {}
        """How many of each game's events this process has been sent."""
        self._over: list[MemoryKey] = []
        limit = self.terms.move_seconds and max(LEAST_LOADING_SECONDS, 10 * self.terms.move_seconds)
        self._child.send(_load, self._loader, self._game, self.terms, seconds=limit, grace=OUR_SECONDS)

    def _idle_child(self) -> Child:
        if not self.traits.is_async:
            self.wait(0)  # nobody has read its last reply, if another bot's fault halted play
        if self._child is None:
            self._start_process()
            self.await_loading()
        assert self._child
        return self._child

    def _hand_over(self, request: Request) -> None:
        child, decisions, ticket = self._idle_child(), request.decisions, next(self._tickets)
        news = None
        if isinstance(decisions, Decisions):
            news, decisions = self._news(decisions), decisions._replace(logs=())
        self._requests[ticket] = request
        grace = 0 if self.traits.is_async else OUR_SECONDS
        child.send(_start, ticket, decisions, news, seconds=self.terms.move_seconds, grace=grace)
        if self.traits.is_async:
            request.deadline = time.perf_counter() + 2 * (self.terms.move_seconds or math.inf)
            try:
                child.receive()
            except ChildLostError as lost:
                self._recover(lost)
        elif self.terms.move_seconds:
            self.wait(0)  # or its clock would run on while another bot thinks

    def _news(self, decisions: Decisions) -> News:
        news, self._over = News({}, self._over), []
        known = decisions.tables.knowledge(self._game)
        games = zip(decisions.keys, known["history_count"].tolist(), decisions.logs, strict=True)
        for place, (key, events, log) in enumerate(games):
            if events - (told := self._told.get(key, 0)) > SENT_EVERY:
                log.note(known[place])
                news.older_events[key], self._told[key] = (told, log.codes[told:events]), events
        return news

    def _recover(self, lost: ChildLostError) -> None:
        """A lost process is a move's fault only if no other was under way. Otherwise each is asked alone."""
        assert self._child
        place = max(self._child.heartbeats - 1, 0) if self.traits.is_function else WHOLE_VIEW
        requests, self._requests = list(self._requests.values()), {}
        self.close()
        if len(requests) == 1:
            reply = Reply.failing(requests[0].size, place, self._fault_of(lost))
            reply.timed_out = lost.timed_out
            requests.pop().reply.set_result(reply)
        for request in requests:
            self._hand_over(request)
            while not request.reply.done():
                self.wait(0.1)

    def _time_limit(self, waiting: float) -> float | None:
        return self.terms.move_seconds and self.terms.move_seconds + waiting

    def _fault_of(self, lost: ChildLostError) -> Fault:
        return (
            Fault.late(self.terms.move_seconds)
            if lost.timed_out
            else Fault(f"died with status {lost.status}")
        )


# What follows runs in the bot's process. That is its own, so even the global generators can be seeded.

_host: Host
_game: Game
_watcher: Watcher
_beats = False
_logs: dict[MemoryKey, EventLog] = {}
_replies: dict[int, Future[Reply]] = {}


def _load(loader: Loader, game: Game, terms: Terms) -> Traits:
    global _host, _game, _watcher
    _watcher = Watcher(loader.folder)
    _seed_globals(loader.own_seed)
    heartbeat()
    _host, _game = loader.host(), game
    _host.terms = terms
    if _host.object:
        _host.object.check(game)
        _host.call = _seeded_by_view(_host.call, loader.seed)
    else:
        _host.call = (
            _with_own_generators(_host.call) if _host.traits.is_async else _seeded_by_table(_host.call)
        )
    return _host.traits


def _start(ticket: int, decisions: Decisions | View, news: News | None) -> dict[int, Reply]:
    global _beats
    if news and isinstance(decisions, Decisions):
        _host.forget(news.over)
        for key in news.over:
            _logs.pop(key, None)
        for key, stretch in news.older_events.items():
            _logs.setdefault(key, EventLog(_game)).note_codes(*stretch)
        decisions = decisions._replace(logs=[_logs.get(key) or EventLog(_game) for key in decisions.keys])
    # Heartbeats restart the clock, and tell at which of several tables a process has died.
    _beats = bool(_host.terms.move_seconds) or (isinstance(decisions, Decisions) and len(decisions.keys) > 1)
    reply = _host.start(_game, decisions)
    if not _host.traits.is_async:
        return {ticket: _with_news(reply)}
    _replies[ticket] = reply
    return {}


def _collect(seconds: float) -> dict[int, Reply]:
    _host.wait(seconds)
    done = [ticket for ticket, reply in _replies.items() if reply.done()]
    return {ticket: _with_news(_replies.pop(ticket)) for ticket in done}


def _with_news(done: Future[Reply]) -> Reply:
    reply = done.result()
    reply.opened = _watcher.news()
    return reply


def _finish(view: View, rewards: Array) -> Fault | None:
    return _host.finish(view, rewards)


def _seed_globals(key: int) -> None:
    random.seed(key)
    np.random.seed(key % 2**32)  # noqa: NPY002


def _seeded_by_view(act: Callable[[View], Any], seed: int) -> Callable[[View], Any]:
    def call(view: View) -> Any:
        _seed_globals(int(view.random_keys(seed)[0]))
        if _beats:
            heartbeat()
        return act(view)

    return call


def _seeded_by_table(function: Callable[[Table], Any]) -> Callable[[Table], Any]:
    def call(table: Table) -> Any:
        if not table.rejected:  # a move's retries share its time limit and its generators
            _seed_globals(table.key + 1)
            if _beats:
                heartbeat()
        return function(table)

    return call


def _with_own_generators(function: Callable[[Table], Any]) -> Callable[[Table], Any]:
    """Each call of the `async` function finds them as it left them, whatever has run while it waited."""

    @types.coroutine
    def call(table: Table) -> Generator[Any, Any, Any]:
        _seed_globals(table.key + 1 + len(table.rejected))
        coroutine = function(table)
        resume: Any = coroutine.send
        given = None
        while True:
            try:
                awaited = resume(given)
            except StopIteration as end:
                return end.value
            states = random.getstate(), np.random.get_state()  # noqa: NPY002
            try:
                resume, given = coroutine.send, (yield awaited)
            except BaseException as error:
                resume, given = coroutine.throw, error
            random.setstate(states[0])
            np.random.set_state(states[1])  # noqa: NPY002

    return call
