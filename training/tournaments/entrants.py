"""A tournament's agents, loaded in one process, and the jobs that they play there."""

import time
from typing import Any

import numpy as np

from agents.bots import Bot
from agents.bots.host import Terms
from agents.bots.opened import state_digest
from agents.bots.process import ProcessHost
from agents.names import RETIRED, fingerprint_of, load_player
from training.jobs import torch_threads
from training.jobs.pools import Waiting, to_its_end
from training.tournaments.journal import Part, joined
from training.tournaments.referee import Referee
from training.tournaments.settings import Settings
from uno_env import Agent
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, within

JOB_SECONDS = 0.25
"""A job that plays game by game hands its results in after this long, so a slow bot's come one by one."""
BATCH_SECONDS = 3
"""Quick functions play about as many games at once as take this long."""
MOST_GROWTH = 8


class Entrants:
    def __init__(self, settings: Settings, objects: dict[str, Any] | None = None) -> None:
        """`objects` are the agents that a caller passed as such, by label."""
        self.settings, self.objects = settings, objects or {}
        self.agents: dict[str, Agent] = {}
        self.absent: dict[str, str] = {}
        """The entrants that cannot play, and why."""
        self._processes: dict[str, ProcessHost] = {}
        self._fingerprints: dict[str, str] = {}
        self._at_once: dict[int, int] = {}
        self._fallback: Agent | None = None
        if spec := settings.fallback_spec:
            with within("fallback"):
                self._fallback = spec.load(settings.seed)
                self._fallback.check(settings.load_game())

    def fingerprint(self, label: str) -> str:
        """Of the agent as it was last loaded. A bot's process loads it again after a crash."""
        return self._processes[label].fingerprint if label in self._processes else self._fingerprints[label]

    def state(self, label: str) -> str | None:
        """Of an agent that was passed as an object."""
        if not (label in self.objects and (agent := self.agents.get(label))):
            return None
        settings = {
            key: getattr(one, "name", one) for key, one in vars(agent).items() if not key.startswith("_")
        }
        return state_digest(agent.host.bot if isinstance(agent, Bot) else settings)

    def version(self, label: str) -> str | None:
        return self.agents[label].version if label in self.agents else self.settings.entrants[label].version

    def load_all(self, stored: list[str]) -> None:
        """A retired agent that is `stored` already is left out, and with `forfeit` a user's that fails."""
        settings, failures = self.settings, self._load(list(self.settings.entrants))
        for label, problem in failures.items():
            spec = settings.entrants[label]
            is_users = spec.is_user_code or spec.weights
            if (settings.forfeit and is_users) or (spec.version in RETIRED and label in stored):
                self.absent[label] = problem
        if any(self.agents.keys() >= set(pairing) for pairing in settings.pairings):
            failures = {label: problem for label, problem in failures.items() if label not in self.absent}
        _refuse(failures)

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
            part.opened = [
                dict(self._processes[label].opened) if label in self._processes else {} for label in labels
            ]
            parts.append(part)
            if part.faults and not settings.forfeit:
                break
            if may_grow:
                seconds = max(time.perf_counter() - started, BATCH_SECONDS / MOST_GROWTH)
                self._at_once[pairing] = max(int(len(batch) * BATCH_SECONDS / seconds), 1)
        return joined(parts)

    def play_alone(self, pairing: int, numbers: Array) -> Part:
        """As a worker does, which loads only the agents that its jobs need."""
        _refuse(self._load([label for label in self.settings.pairings[pairing] if label not in self.agents]))
        with torch_threads(1):
            return to_its_end(self.play(pairing, numbers))

    def close(self) -> None:
        bots = [agent for agent in self.agents.values() if isinstance(agent, Bot)]
        for host in {*self._processes.values(), *(bot.host for bot in bots)}:
            host.close()
            host.terms = Terms()  # a caller's own agent outlives the tournament

    def _load(self, labels: list[str]) -> dict[str, str]:
        """Returns why each that failed did so."""
        settings, failures = self.settings, {}
        if not settings.move_seconds:  # or else each would be charged for the time of those beside it
            for label in labels:
                self._process(label)
        for label in labels:
            try:
                (agent := self._agent(label)).check(settings.load_game())
                self.agents[label] = agent
            except InputError as error:
                failures[label] = str(error)
        return failures

    def _process(self, label: str) -> ProcessHost | None:
        """That of a user's file or module, which starts to load when it is first asked for."""
        settings, spec = self.settings, self.settings.entrants[label]
        if spec.is_user_code and label not in self.objects and label not in self._processes:
            self._processes[label] = spec.start_process(settings.seed, settings.played_game, settings.terms)
        return self._processes.get(label)

    def _agent(self, label: str) -> Agent:
        settings, spec = self.settings, self.settings.entrants[label]
        if process := self._process(label):
            process.await_loading()
            return Bot(label, process, settings.seed)
        if label not in self.objects:
            self._fingerprints[label] = spec.fingerprint()
            return spec.load(settings.seed)
        agent = load_player(self.objects[label], settings.seed)
        self._fingerprints[label] = fingerprint_of(agent)
        if isinstance(agent, Bot):
            agent.host.terms = settings.terms
        return agent


def _refuse(failures: dict[str, str]) -> None:
    if len(failures) == 1:
        raise InputError("agent {}: {}".format(*failures.popitem()))
    if failures:
        listed = "".join(f"\n  {label}: {error}" for label, error in failures.items())
        raise InputError(f"{len(failures)} agents cannot play:{listed}")


_current: tuple[str, Entrants] | None = None


def play_job(token: str, data: dict[str, Any], pairing: int, numbers: Array) -> Part:
    """In a worker, which keeps its agents for as long as the jobs carry the same token."""
    global _current
    if _current is None or _current[0] != token:
        if _current:
            _current[1].close()
        _current = token, Entrants(Settings.model_validate(data))
    return _current[1].play_alone(pairing, numbers)
