"""A tournament's agents, loaded in one process, and the jobs that they play there."""

import time
from typing import Any

import numpy as np

from agents.bots import Bot
from agents.names import RETIRED
from training.jobs import torch_threads
from training.jobs.pools import Waiting, to_its_end
from training.tournaments.journal import Part, joined
from training.tournaments.referee import Referee
from training.tournaments.roster import Roster, refuse
from training.tournaments.settings import Settings
from uno_env import Agent
from uno_env.core.structs import Array
from uno_env.inputs.checks import within

JOB_SECONDS = 0.25
"""A job that plays game by game hands its results in after this long, so a slow bot's come one by one."""
BATCH_SECONDS = 3
"""Quick functions play about as many games at once as take this long."""
MOST_GROWTH = 8


class Entrants(Roster):
    def __init__(self, settings: Settings, objects: dict[str, Any] | None = None) -> None:
        super().__init__(
            settings.entrants, objects or {}, settings.played_game, settings.seed, settings.terms
        )
        self.settings = settings
        self.absent: dict[str, str] = {}
        """The entrants that cannot play, and why."""
        self._at_once: dict[int, int] = {}
        self._fallback: Agent | None = None
        if spec := settings.fallback_spec:
            with within("fallback"):
                self._fallback = spec.load(settings.seed)
                self._fallback.check(settings.load_game())

    def version(self, label: str) -> str | None:
        return self.agents[label].version if label in self.agents else self.settings.entrants[label].version

    def load_all(self, stored: list[str]) -> None:
        """A retired agent that is `stored` already is left out, and with `forfeit` a user's that fails."""
        settings, failures = self.settings, self.load(list(self.settings.entrants))
        for label, problem in failures.items():
            spec = settings.entrants[label]
            is_users = spec.is_user_code or spec.weights
            if (settings.forfeit and is_users) or (spec.version in RETIRED and label in stored):
                self.absent[label] = problem
        if any(self.agents.keys() >= set(pairing) for pairing in settings.pairings):
            failures = {label: problem for label, problem in failures.items() if label not in self.absent}
        refuse(failures)

    def bots(self, pairing: int) -> list[Bot]:
        return [
            bot for label in self.settings.pairings[pairing] if isinstance(bot := self.agents[label], Bot)
        ]

    def play(self, pairing: int, numbers: Array) -> Waiting[Part]:
        """Play these games, or as many as fit the time if a function plays. A fault may cut it short."""
        labels, settings = self.settings.pairings[pairing], self.settings
        agents, parts = [self.agents[label] for label in labels], list[Part]()
        has_function = any(bot.host.traits.is_function for bot in self.bots(pairing))
        # A class's moves may depend on the batch, and a crash loses the memories of every game under way.
        may_grow = all(agent.batch_invariant for agent in agents) and not settings.forfeit
        deadline = time.perf_counter() + JOB_SECONDS
        while len(numbers) and (not parts or time.perf_counter() < deadline):
            batch, numbers = np.split(
                numbers, [self._at_once.get(pairing, 1) if has_function else len(numbers)]
            )
            started = time.perf_counter()
            part = yield from Referee(settings, pairing, batch, agents, self._fallback).play()
            part.fingerprints = list(map(self.fingerprint, labels))
            part.opened = list(map(self.opened, labels))
            parts.append(part)
            if part.faults and not settings.forfeit:
                break
            if may_grow:
                seconds = max(time.perf_counter() - started, BATCH_SECONDS / MOST_GROWTH)
                self._at_once[pairing] = max(int(len(batch) * BATCH_SECONDS / seconds), 1)
        return joined(parts)

    def play_alone(self, pairing: int, numbers: Array) -> Part:
        """As a worker does, which loads only the agents that its jobs need."""
        refuse(self.load([label for label in self.settings.pairings[pairing] if label not in self.agents]))
        with torch_threads(1):
            return to_its_end(self.play(pairing, numbers))


_current: tuple[str, Entrants] | None = None


def play_job(token: str, data: dict[str, Any], pairing: int, numbers: Array) -> Part:
    """In a worker, which keeps its agents for as long as the jobs carry the same token."""
    global _current
    if _current is None or _current[0] != token:
        if _current:
            _current[1].close()
        _current = token, Entrants(Settings.model_validate(data))
    return _current[1].play_alone(pairing, numbers)
