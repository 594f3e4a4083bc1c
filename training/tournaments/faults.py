"""Stands between some games and an agent: times it, answers its illegal moves, and pins its faults."""

import functools
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np

import agents
import uno_env
from agents.user_bots.faults import IllegalMoveError, raised
from agents.user_bots.functions import FunctionBot, Reply
from agents.user_bots.objects import ObjectBot
from training.tournaments.bot_process import BotProcess
from training.tournaments.settings import Settings
from uno_env.core.structs import Array
from uno_env.engine.notes import Note
from uno_env.inputs.checks import InputError


@dataclass(frozen=True)
class Fault:
    bot: str
    game_id: int
    seat: int
    problem: str
    traceback: str


@dataclass
class Remark:
    """What there is to say about one move."""

    rejected: list[str] = field(default_factory=list)
    fallback: bool = False
    note: Note | None = None


class HaltError(Exception):
    """The games under way cannot go on."""


def is_users(agent: agents.Agent) -> bool:
    return isinstance(agent, FunctionBot | ObjectBot)


class Entrant:
    """With `forfeit`, a fault becomes an illegal move, for the engine to punish. Otherwise it halts play."""

    def __init__(
        self,
        label: str,
        agent: agents.Agent,
        settings: Settings,
        process: BotProcess | None,
        fallback: agents.Agent | None,
        apart: bool,
    ) -> None:
        """With `apart`, its moves must not depend on the batch."""
        self.label, self.agent, self.settings, self.process, self.fallback = (
            label,
            agent,
            settings,
            process,
            fallback,
        )
        self.reads_events, self.begin_acting = agent.traits.reads_events, agent.traits.begin_acting
        self._act = agent.act_apart if apart and agent.act_apart else agent.act
        self.faults: list[Fault] = []
        self.remarks: dict[tuple[int, int], Remark] = {}
        """By a game's id, and its count of moves before this one."""
        self.seconds, self.decisions = 0.0, 0
        if agent.traits.finish:
            self.finish = functools.partial(self._finish, agent.traits.finish)

    def act(self, view: uno_env.View) -> Array:
        started = self._clock()
        try:
            return self._ask(view)
        finally:
            spent = self._clock() - started
            self.seconds, self.decisions = self.seconds + spent, self.decisions + len(view)

    def _clock(self) -> float:
        return self.process.seconds if self.process else time.perf_counter()

    def _ask(self, view: uno_env.View) -> Array:
        try:
            return (
                self.agent.act(view, self._hear) if isinstance(self.agent, FunctionBot) else self._act(view)
            )
        except agents.BotError as caught:
            error = caught
        actions, guilty = error.actions.copy(), error.games
        if not guilty and len(view) > 1:
            # It failed on the batch as a whole, so ask game by game. Needing long for many is no fault.
            excused, before = self.process is not None and self.process.timed_out, len(self.faults)
            remarks = len(self.remarks)
            actions = np.concatenate([self._ask(view.select([i])) for i in range(len(view))])
            if excused or len(self.faults) > before or len(self.remarks) > remarks:
                return actions
        for i in guilty or [0]:
            if isinstance(error, IllegalMoveError):
                actions[i] = self._ask_again(view, i, error.problem)
            else:
                actions[i] = self._blame(view, i, error.problem, error.details)
        if len(unasked := np.flatnonzero(actions < 0)):
            actions[unasked] = self._ask(view.select(unasked))
        return actions

    def _hear(self, view: uno_env.View, i: int, reply: Reply) -> int:
        """A function has had its retries by now."""
        self.seconds += reply.seconds
        if reply.rejected or reply.note:
            remark = self._remark(view, i)
            remark.rejected, remark.note = list(reply.rejected), reply.note
        return self._give_up(view, i, reply.problem) if reply.action is None else reply.action

    def _ask_again(self, view: uno_env.View, i: int, problem: str) -> int:
        (rejected := self._remark(view, i).rejected).append("its action was no legal move")
        if len(rejected) > self.settings.retries:
            return self._give_up(view, i, problem)
        return int(self._ask(view.select([i]))[0])

    def _give_up(self, view: uno_env.View, i: int, problem: str) -> int:
        if self.fallback is None:
            return self._blame(view, i, problem)
        self._remark(view, i).fallback = True
        try:
            return int(self.fallback.act(view.select([i]))[0])
        except agents.BotError as error:  # which is no fault of this entrant's
            raise InputError(f"the fallback {error}\n{error.details}".rstrip()) from error

    def _remark(self, view: uno_env.View, i: int) -> Remark:
        state = view.transcript(i)[1]
        return self.remarks.setdefault((int(state["game_id"]), int(state["move_count"])), Remark())

    def _blame(self, view: uno_env.View, i: int, problem: str, details: str = "") -> int:
        """Returns an illegal action."""
        self.faults.append(Fault(self.label, int(view.game_id[i]), int(view.seat[i]), problem, details))
        if not self.settings.forfeit:
            raise HaltError
        return int(view.action_mask[i].argmin())

    def _finish(self, finish: Any, view: uno_env.View, rewards: Array) -> None:
        try:
            finish(view, rewards)
        except (Exception, SystemExit) as error:
            if not self.settings.forfeit:  # the game is over, so there is nothing to forfeit
                fault = raised(self.label, error, [], rewards)
                self._blame(view, 0, fault.problem, fault.details)
