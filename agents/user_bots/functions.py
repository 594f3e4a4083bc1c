"""A user's function from one seat's table to a move's name, as an agent."""

import asyncio
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.base import Agent
from agents.bot_folders import enter
from agents.user_bots.event_loop import awaited, guarded, run_soon
from agents.user_bots.faults import DescribedError, IllegalMoveError, describe_fault, raised
from uno_env import Game, Table, View
from uno_env.core.structs import Array
from uno_env.engine.events import EventLog
from uno_env.engine.notes import Note
from uno_env.engine.table import Tables
from uno_env.inputs.checks import brief, plain_word

MEMORIES_KEPT = 2**18

Owner = tuple[int, int]
"""A game's id and a seat, which own a memory."""


class Decisions(NamedTuple):
    tables: Tables
    owners: list[Owner]
    firsts: list[bool]
    """Whether each is its owner's first."""


class Reply(NamedTuple):
    """An answer about which there is more to say than its action."""

    action: int | None
    problem: str = ""
    """What was wrong with its last answer, if it has no action."""
    rejected: tuple[str, ...] = ()
    note: Note | None = None
    seconds: float = 0
    """How long it took while nobody waited for it."""


class FunctionBot(Agent):
    folder: Path | None = None
    """Where its file lies, if it came from one."""
    retries = 0
    """How often it is asked again after an illegal move."""

    def __init__(self, function: Callable[[Table], Any], seed: int = 0) -> None:
        super().__init__(seed)
        self.function = function
        self._memories: dict[Owner, dict[Any, Any]] = {}

    def act(self, view: View, hear: Callable[[View, int, Reply], int] | None = None) -> Array:
        """`hear` makes an action of the reply in a game of the view."""
        actions = np.full(len(view), -1, np.int64)
        try:
            for i, answer in enumerate(self.answers(view)):
                if isinstance(answer, int):
                    actions[i] = answer
                elif hear:
                    actions[i] = hear(view, i, answer)
                elif answer.action is not None:
                    actions[i] = answer.action
                else:
                    raise IllegalMoveError(self.name, answer.problem, [i], actions)
        except DescribedError as error:
            raise raised(self.name, error, [int(actions.argmin())], actions) from error.__cause__
        return actions

    act_apart = act

    def answers(self, view: View) -> Iterator[int | Reply]:
        return self.decide(view.game, *self.decisions(view))

    def decisions(self, view: View) -> tuple[Decisions, Iterable[EventLog]]:
        tables, logs = view.tables(self.seed, range(len(view)))
        return Decisions(tables, owners_of(view), view.first.tolist()), logs

    def decide(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> Iterator[int | Reply]:
        """The function is not called for an answer before that is taken from here."""
        for i, table in enumerate(self._tables(game, decisions, logs)):
            answer: int | Reply | None = None if table.legal_moves else 0
            while answer is None:
                answer = self._judge(self._ask(table), table, decisions.tables, i)
            yield answer

    def _tables(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> Iterator[Table]:
        enter(self.folder)
        tables, owners, firsts = decisions
        for table, owner, first in zip(tables.each(game, logs), owners, firsts, strict=True):
            if first or owner not in self._memories:
                self._memories[owner] = {}
                if len(self._memories) > MEMORIES_KEPT:  # nobody calls `finish`: forget the oldest game
                    del self._memories[next(iter(self._memories))]
            table.memory = self._memories[owner]
            yield table

    def _ask(self, table: Table) -> Any:
        try:
            move = self.function(table)
        except (Exception, SystemExit) as error:
            raise DescribedError(*describe_fault(error)) from error
        return move if isinstance(move, str) else awaited(move)

    def _judge(self, move: Any, table: Table, tables: Tables, i: int) -> int | Reply | None:
        """None if the function is to be asked again."""
        if (action := _action_of(move, tables, i)) is not None:
            return Reply(action, "", table.rejected, table.noted) if table.rejected or table.noted else action
        table.rejected += (
            "it named no single legal move" if move is None else f"{brief(move)} is no legal move",
        )
        if len(table.rejected) <= self.retries:
            return None
        problem = f"returned {brief(move)}, which is no legal move; legal: {', '.join(tables.legal_moves(i))}"
        return Reply(None, problem, table.rejected, table.noted)

    def finish(self, view: View, rewards: Array) -> None:
        self.forget(owners_of(view))

    def forget(self, owners: list[Owner]) -> None:
        for owner in owners:
            self._memories.pop(owner, None)


class AsyncBot(FunctionBot):
    """An `async def`. It can `start` on many decisions, which `act` then finds answered."""

    move_seconds: float | None = None

    def __init__(self, function: Callable[[Table], Any], seed: int = 0) -> None:
        super().__init__(function, seed)
        self._started: dict[Owner, Future[Reply]] = {}

    def start(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> None:
        self._started.update(zip(decisions.owners, self._begin(game, decisions, logs), strict=True))

    def answered(self, seconds: float) -> list[Owner]:
        """It waits this long for the first."""
        wait(self._started.values(), seconds, FIRST_COMPLETED)
        return [owner for owner, reply in self._started.items() if reply.done()]

    def decide(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> Iterator[int | Reply]:
        replies: Iterator[Future[Reply]]
        if all(owner in self._started for owner in decisions.owners):
            replies = map(self._started.pop, decisions.owners)
        else:
            replies = self._begin(game, decisions, logs)
        return (reply.result() for reply in replies)

    def cancel(self) -> None:
        while self._started:
            self._started.popitem()[1].cancel()

    def _begin(self, game: Game, decisions: Decisions, logs: Iterable[EventLog]) -> Iterator[Future[Reply]]:
        for i, table in enumerate(self._tables(game, decisions, logs)):
            yield run_soon(self._reply(table, decisions.tables, i))

    async def _reply(self, table: Table, tables: Tables, i: int) -> Reply:
        started = time.perf_counter()
        answer: int | Reply | None = None if table.legal_moves else 0
        with suppress(TimeoutError):
            async with asyncio.timeout(self.move_seconds):
                while answer is None:
                    answer = self._judge(await guarded(self.function(table)), table, tables, i)
        seconds = time.perf_counter() - started
        if answer is None or seconds > (self.move_seconds or seconds):
            raise DescribedError(too_late(self.move_seconds), "")
        return (Reply(answer) if isinstance(answer, int) else answer)._replace(seconds=seconds)


def too_late(move_seconds: float | None) -> str:
    return f"took more than {move_seconds} s over a move"


def _action_of(move: Any, tables: Tables, i: int) -> int | None:
    if not isinstance(move, str):
        return None
    try:
        return tables.action_of(i, move)
    except ValueError:
        return {plain_word(name): action for name, action in tables.legal_moves(i).items()}.get(
            plain_word(move)
        )


def owners_of(view: View) -> list[Owner]:
    return list(zip(view.game_id.tolist(), view.seat.tolist(), strict=True))
