"""Runs a user's function or object: it is handed decisions, and gives back replies.

A reply is worked out by one coroutine. An `async` function's runs on an event loop, beside others. Any other
bot's never waits, so it runs to its end at once.
"""

import asyncio
import functools
import inspect
import os
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.bots.importing import enter
from agents.bots.replies import NO_ACTION, WHOLE_VIEW, Decisions, Fault, Remark, Reply
from uno_env import Game, Table, View
from uno_env.core.structs import Array
from uno_env.engine.agent import Adapter, MemoryKey, memory_keys
from uno_env.engine.table import Tables
from uno_env.inputs.checks import brief, plain_word, whole_numbers

MEMORIES_KEPT = 2**18
NO_MOVE_NAMED = 'it did not end with a line "Move: ..." that holds one legal move and nothing else'

Answer = int | Fault


class Terms(NamedTuple):
    """On which a bot plays. They are a tournament's settings of these names."""

    retries: int = 0
    move_seconds: float | None = None
    forfeit: bool = False


class Traits(NamedTuple):
    """What must be known of a bot, wherever it runs."""

    is_function: bool
    is_async: bool = False
    reads_events: bool = True
    games_at_once: int | None = None
    finishes: bool = True


class Host:
    def __init__(self, bot: Any, folder: Path | None) -> None:
        """`bot` is a function of a table, or has `act(view)`. Its file, if any, lies in `folder`."""
        self.bot, self.folder, self.terms = bot, folder, Terms()
        self.object: Adapter | None = None
        if hasattr(bot, "act"):
            self.object = own = Adapter(_InFolder(bot, folder) if folder else bot)
            self.traits = Traits(
                is_function=False,
                reads_events=own.reads_events,
                games_at_once=own.games_at_once,
                finishes=bool(own.finish),
            )
        else:
            function = bot.func if isinstance(bot, functools.partial) else bot
            is_async = any(map(inspect.iscoroutinefunction, (function, type(function).__call__)))
            self.traits = Traits(is_function=True, is_async=is_async)
        self.call: Callable[[Any], Any] = self.object.act if self.object else bot
        self._memories: dict[MemoryKey, dict[Any, Any]] = {}
        self._running: set[Future[Reply]] = set()

    def send(self, view: View, seed: int) -> Future[Reply]:
        """Set the bot thinking. `wait` until the reply is done."""
        return self.start(view.game, Decisions.of(view, seed) if self.traits.is_function else view)

    def start(self, game: Game, decisions: Decisions | View) -> Future[Reply]:
        enter(self.folder)
        if not self.traits.is_async:
            return _run_now(self._reply(game, decisions))
        self._running.add(reply := _run_soon(self._reply(game, decisions)))
        return reply

    def wait(self, seconds: float) -> None:
        """Until one more reply is done, or for this long."""
        self._running = futures.wait(self._running, seconds, futures.FIRST_COMPLETED).not_done

    def finish(self, view: View, rewards: Array) -> Fault | None:
        self.forget(memory_keys(view))
        try:
            if self.object and self.object.finish:
                self.object.finish(view, rewards)
        except (Exception, SystemExit) as error:
            return Fault.of(error)
        return None

    def forget(self, keys: list[MemoryKey]) -> None:
        for key in keys:
            self._memories.pop(key, None)

    def close(self) -> None:
        while self._running:
            self._running.pop().cancel()

    async def _reply(self, game: Game, decisions: Decisions | View) -> Reply:
        started = time.perf_counter()
        if isinstance(decisions, View):
            reply = await self._reply_to_view(decisions)
        elif self.traits.is_async and self.terms.move_seconds:
            reply = await self._reply_in_time(game, decisions, self.terms.move_seconds)
        else:
            reply = await self._reply_to_tables(game, decisions)
        reply.seconds = time.perf_counter() - started
        return reply

    async def _reply_in_time(self, game: Game, decisions: Decisions, seconds: float) -> Reply:
        """A function that blocks the event loop cannot be interrupted, but it is late all the same."""
        deadline = time.perf_counter() + seconds
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                reply = await self._reply_to_tables(game, decisions)
            if time.perf_counter() <= deadline:
                return reply
        return Reply.failing(len(decisions.keys), 0, Fault.late(seconds))

    async def _reply_to_tables(self, game: Game, decisions: Decisions) -> Reply:
        reply, tables = Reply([NO_ACTION] * len(decisions.keys)), decisions.tables
        for place, table in enumerate(self._tables(game, decisions)):
            answer = _judge_move(await self._call(table), tables, place) if table.legal_moves else 0
            if isinstance(answer, int) and not table.noted:
                reply.actions[place] = answer
                continue
            remark = await self._retry(
                reply, place, answer, functools.partial(self._ask, tables, place, table)
            )
            reply.remarks[place] = remark._replace(note=table.noted)
            if remark.fault and not remark.fault.rejection:
                break
        return reply

    async def _reply_to_view(self, view: View) -> Reply:
        reply = await self._act(view)
        for place in sorted(reply.remarks.keys() - {WHOLE_VIEW}):
            fault = reply.remarks[place].fault
            assert fault
            ask_again = functools.partial(self._act_alone, view, place)
            reply.remarks[place] = await self._retry(reply, place, fault, ask_again)
        return reply

    async def _retry(
        self,
        reply: Reply,
        place: int,
        answer: Answer,
        ask_again: Callable[[tuple[str, ...]], Awaitable[Answer]],
    ) -> Remark:
        """Ask again after each illegal answer, as often as the terms allow. A legal one goes into `reply`."""
        rejected: tuple[str, ...] = ()
        while isinstance(answer, Fault):
            rejected += (answer.rejection,) * bool(answer.rejection)
            if not answer.rejection or len(rejected) > self.terms.retries:
                return Remark(answer, rejected)
            answer = await ask_again(rejected)
        reply.actions[place] = answer
        return Remark(None, rejected)

    async def _ask(self, tables: Tables, place: int, table: Table, rejected: tuple[str, ...]) -> Answer:
        table.rejected = rejected
        return _judge_move(await self._call(table), tables, place)

    async def _act(self, view: View) -> Reply:
        legal = view.action_mask.copy()  # the bot may write to the view's
        return _judge_actions(await self._call(view), view, legal)

    async def _act_alone(self, view: View, place: int, rejected: tuple[str, ...]) -> Answer:
        reply = await self._act(view.select([place]))
        return reply.remarks.get(0, Remark()).fault or reply.actions[0]

    async def _call(self, argument: Table | View) -> Any:
        """What the bot returns, or a Fault."""
        try:
            answer = self.call(argument)
        except (Exception, SystemExit) as error:
            return Fault.of(error)
        if isinstance(answer, str) or not inspect.isawaitable(answer):
            return answer
        return await _guarded(answer) if self.traits.is_async else _run_soon(_guarded(answer)).result()

    def _tables(self, game: Game, decisions: Decisions) -> Iterator[Table]:
        tables, keys, firsts, logs = decisions
        for table, key, first in zip(tables.each(game, logs), keys, firsts, strict=True):
            if first or key not in self._memories:
                self._memories[key] = {}
                if len(self._memories) > MEMORIES_KEPT:  # nobody calls `finish`: forget the oldest game
                    del self._memories[next(iter(self._memories))]
            table.memory = self._memories[key]
            yield table


class _InFolder:
    """An object whose methods may import the modules beside its file."""

    def __init__(self, inner: Any, folder: Path) -> None:
        self.__wrapped__, self._folder = inner, folder

    def __getattr__(self, name: str) -> Any:
        found = getattr(super().__getattribute__("__wrapped__"), name)
        return functools.partial(self._call, found) if inspect.ismethod(found) else found

    def _call(self, method: Callable[..., Any], *arguments: Any, **keywords: Any) -> Any:
        enter(self._folder)
        return method(*arguments, **keywords)


def _judge_move(move: Any, tables: Tables, place: int) -> Answer:
    """A function's answer at one of the tables."""
    if isinstance(move, str):
        try:
            return tables.action_of(place, move)
        except ValueError:
            for name, action in tables.legal_moves(place).items():
                if plain_word(name) == plain_word(move):
                    return action
    if isinstance(move, Fault):
        return move
    problem = f"returned {brief(move)}, which is no legal move; legal: {', '.join(tables.legal_moves(place))}"
    rejection = NO_MOVE_NAMED if move is None else f"{brief(move)} is no legal move"
    return Fault(problem, rejection=rejection)


def _judge_actions(answer: Any, view: View, legal: Array) -> Reply:
    """An object's answer to a view."""
    rejection = "its action was no legal move"
    if isinstance(answer, Fault):
        return Reply.failing(len(view), WHOLE_VIEW, answer)
    try:
        actions = whole_numbers("its actions", answer, len(view))
    except (ValueError, RuntimeError) as error:
        return Reply.failing(len(view), WHOLE_VIEW, Fault(f"answered badly: {error}", rejection=rejection))
    in_space = (actions >= 0) & (actions < legal.shape[1])
    allowed = in_space & legal[np.arange(len(view)), np.where(in_space, actions, 0)]
    reply = Reply(actions.tolist())
    for place in np.flatnonzero(~allowed & legal.any(axis=1)).tolist():
        moves = ", ".join(f"{name} ({action})" for name, action in view.legal_moves(place).items())
        problem = f"returned action {actions[place]}, which is no legal move; legal: {moves}"
        reply.actions[place], reply.remarks[place] = NO_ACTION, Remark(Fault(problem, rejection=rejection))
    return reply


async def _guarded(answer: Awaitable[Any]) -> Any:
    """Nothing that a bot raises may end the event loop. Only our own cancelling gets through."""
    try:
        return await answer
    except BaseException as error:
        if isinstance(error, GeneratorExit) or ((task := asyncio.current_task()) and task.cancelling()):
            raise
        return Fault.of(error)


def _run_now(coroutine: Coroutine[Any, Any, Reply]) -> Future[Reply]:
    reply: Future[Reply] = Future()
    try:
        coroutine.send(None)
    except StopIteration as end:
        reply.set_result(end.value)
    return reply


def _run_soon(coroutine: Coroutine[Any, Any, Any]) -> Future[Any]:
    return asyncio.run_coroutine_threadsafe(coroutine, _event_loop(os.getpid()))


@functools.cache
def _event_loop(process: int) -> asyncio.AbstractEventLoop:
    """It lasts, since clients hold on to their loop. It has its own thread, since a notebook's runs one."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop
