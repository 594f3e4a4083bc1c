"""Stands between a tournament and an agent: times it, and pins each fault on a game."""

import functools
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

import agents
import uno_env
from agents.user_bots import FunctionBot, ObjectBot, raised
from training.tournaments.bot_process import BotProcess
from uno_env.core.structs import Array


@dataclass(frozen=True)
class Fault:
    bot: str
    game_id: int
    seat: int
    problem: str
    traceback: str


class HaltError(Exception):
    """The games under way cannot go on."""


class Entrant:
    """With `forfeit`, a fault becomes an illegal move, for the engine to punish. Otherwise it halts play."""

    def __init__(
        self, label: str, agent: agents.Agent, forfeit: bool, process: BotProcess | None = None
    ) -> None:
        self.label, self.agent, self.forfeit, self.process = label, agent, forfeit, process
        self.reads_events, self.begin_acting = agent.traits.reads_events, agent.traits.begin_acting
        self.is_function = isinstance(agent, FunctionBot)
        self.is_users = self.is_function or isinstance(agent, ObjectBot)
        self.apart = False
        """Whether its moves must not depend on the batch."""
        self.faults: list[Fault] = []
        self.seconds, self.decisions = 0.0, 0
        if agent.traits.finish:
            self.finish = functools.partial(self._finish, agent.traits.finish)

    def act(self, view: uno_env.View) -> Array:
        started = self._clock()
        try:
            return self._ask(view)
        finally:
            self.seconds += self._clock() - started
            self.decisions += len(view)

    def _clock(self) -> float:
        return self.process.seconds if self.process else time.perf_counter()

    def _ask(self, view: uno_env.View) -> Array:
        act = self.agent.act_apart if self.apart and self.agent.act_apart else self.agent.act
        try:
            return act(view)
        except agents.BotError as caught:
            error = caught
        actions, guilty = error.actions.copy(), error.games
        if not guilty and len(view) > 1:
            # It failed on the batch as a whole, so ask game by game. Needing long for many is no fault.
            excused, before = self.process is not None and self.process.timed_out, len(self.faults)
            actions = np.concatenate([self._ask(view.select([i])) for i in range(len(view))])
            if excused or len(self.faults) > before:
                return actions
        for i in guilty or [0]:
            self._blame(view, i, error)
            actions[i] = view.action_mask[i].argmin()
        if len(unasked := np.flatnonzero(actions < 0)):
            actions[unasked] = self._ask(view.select(unasked))
        return actions

    def _blame(self, view: uno_env.View, i: int, error: agents.BotError) -> None:
        self.faults.append(
            Fault(self.label, int(view.game_id[i]), int(view.seat[i]), error.problem, error.details)
        )
        if not self.forfeit:
            raise HaltError

    def _finish(self, finish: Any, view: uno_env.View, rewards: Array) -> None:
        try:
            finish(view, rewards)
        except (Exception, SystemExit) as error:
            if not self.forfeit:  # the game is over, so there is nothing to forfeit
                self._blame(view, 0, raised(self.label, error, [], rewards))
