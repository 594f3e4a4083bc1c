"""Plays a tournament's jobs in one process."""

import time
from collections.abc import Generator, Iterator
from itertools import islice
from typing import Any

import numpy as np

import agents
import uno_env
from agents.loading import load_player
from agents.specs import fingerprint_of
from agents.user_bots.functions import AsyncBot, FunctionBot
from training.jobs.threads import torch_threads
from training.tournaments.bot_process import BotProcess
from training.tournaments.faults import Entrant
from training.tournaments.parts import Part, joined
from training.tournaments.settings import Settings
from training.tournaments.sitting import Sitting
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, within

JOB_SECONDS = 0.25
"""A job that plays game by game hands its results in after this long, so a slow bot's come one by one."""
BATCH_SECONDS = 3
"""Quick functions play about as many games at once as take this long."""
MOST_GROWTH = 8
LISTENING_SECONDS = 0.01
"""How long to wait on one `async` bot before looking at the next."""


class JobPlayer:
    def __init__(self, settings: Settings, objects: dict[str, Any] | None = None) -> None:
        """`objects` are the agents that a caller passed as such, by label."""
        self.settings, self.objects = settings, objects or {}
        self.game = uno_env.load_game(
            settings.load_game(), on_illegal="forfeit" if settings.forfeit else "raise"
        )
        self.agents: dict[str, agents.Agent] = {}
        self.absent: dict[str, str] = {}
        """The entrants that were left out, and why they did not load."""
        self._processes: dict[str, BotProcess] = {}
        self._at_once: dict[int, int] = {}
        self._fingerprints: dict[str, str] = {}
        self._fallback: agents.Agent | None = None
        if spec := settings.fallback_spec:
            with within("fallback"):
                self._fallback = spec.load(settings.seed)
                self._fallback.traits.check(settings.load_game())

    def fingerprint(self, label: str) -> str:
        """Of the agent as it was last loaded. A bot's process loads it again after a crash."""
        return self._processes[label].fingerprint if label in self._processes else self._fingerprints[label]

    def load(self, labels: list[str], may_leave_out: bool = False) -> None:
        """Load these agents, and list together all that fail."""
        settings, failures = self.settings, dict[str, str]()
        wanted = {label: settings.entrants[label] for label in labels if label not in self.agents}
        for label, spec in wanted.items():
            if label not in self.objects and spec.is_user_code:
                self._processes[label] = BotProcess(spec, settings, self.game)
        for label, spec in wanted.items():
            try:
                self.agents[label] = self._load(label)
            except InputError as error:
                is_left_out = may_leave_out and (spec.is_user_code or spec.weights)
                (self.absent if is_left_out else failures)[label] = str(error)
        if self.absent and not any(set(pairing) <= self.agents.keys() for pairing in settings.pairings):
            failures |= self.absent
        if len(failures) == 1:
            raise InputError("agent {}: {}".format(*failures.popitem()))
        if failures:
            listed = "".join(f"\n  {label}: {error}" for label, error in failures.items())
            raise InputError(f"{len(failures)} agents cannot play:{listed}")

    def _load(self, label: str) -> agents.Agent:
        settings, spec = self.settings, self.settings.entrants[label]
        if label in self.objects:
            agent = load_player(self.objects[label], settings.seed)
            self._fingerprints[label] = fingerprint_of(agent)
            if isinstance(agent, FunctionBot):
                agent.retries = settings.retries
        elif label in self._processes:
            agent = self._processes[label].agent()
        else:
            self._fingerprints[label], agent = spec.fingerprint(), spec.load(settings.seed)
        agent.traits.check(settings.load_game())
        return agent

    def has(self, pairing: int, kind: type) -> bool:
        return any(isinstance(self.agents[label], kind) for label in self.settings.pairings[pairing])

    def play(self, pairing: int, numbers: Array) -> Part:
        """Play these games, or as many as fit the time if a function plays. A fault may cut it short."""
        self.load(list(self.settings.pairings[pairing]))
        has_function, parts = self.has(pairing, FunctionBot), list[Part]()
        deadline = time.perf_counter() + JOB_SECONDS
        with torch_threads(1):  # so that a network rounds alike, however many workers there are
            while len(numbers) and (not parts or time.perf_counter() < deadline):
                batch, numbers = np.split(
                    numbers, [self._at_once.get(pairing, 1) if has_function else len(numbers)]
                )
                started = time.perf_counter()
                (sitting := self._sitting(pairing, batch)).play()
                parts.append(self._part_of(sitting))
                if parts[-1].faults and not self.settings.forfeit:
                    break
                if self._may_batch(pairing):
                    seconds = max(time.perf_counter() - started, BATCH_SECONDS / MOST_GROWTH)
                    self._at_once[pairing] = max(int(len(batch) * BATCH_SECONDS / seconds), 1)
        return joined(parts)

    def play_concurrently(self, games: Iterator[tuple[int, int]]) -> Generator[tuple[int, Part], None, None]:
        """Play each pairing's game of each number alone, and others while it waits on an `async` bot."""
        waiting: dict[AsyncBot, dict[int, Sitting]] = {}
        ready: list[Sitting] = []
        with torch_threads(1):
            while True:
                room = self.settings.concurrency - len(ready) - sum(map(len, waiting.values()))
                ready += [
                    self._sitting(pairing, np.array([number])) for pairing, number in islice(games, room)
                ]
                if not ready and not any(waiting.values()):
                    return
                for sitting in ready:
                    if bot := sitting.play_until_waiting():
                        waiting.setdefault(bot, {})[sitting.game_ids[0]] = sitting
                    else:
                        yield int(sitting.numbers[0]), self._part_of(sitting)
                ready = []
                for bot, sittings in waiting.items():
                    answered = bot.answered(0 if ready else LISTENING_SECONDS) if sittings else []
                    ready += [sittings.pop(game_id) for game_id, _ in answered]

    def _sitting(self, pairing: int, numbers: Array) -> Sitting:
        apart = self.has(pairing, FunctionBot)
        entrants = [
            Entrant(
                label, self.agents[label], self.settings, self._processes.get(label), self._fallback, apart
            )
            for label in self.settings.pairings[pairing]
        ]
        return Sitting(self.settings, self.game, pairing, numbers, entrants)

    def _part_of(self, sitting: Sitting) -> Part:
        part = sitting.part()
        part.fingerprints = [self.fingerprint(entrant.label) for entrant in sitting.entrants]
        return part

    def _may_batch(self, pairing: int) -> bool:
        """Only where that cannot change a result: a class's state may depend on the batch, and a crash loses
        the memories of every game under way.
        """
        labels = self.settings.pairings[pairing]
        return all(self.agents[label].act_apart for label in labels) and not self.settings.forfeit

    def close(self) -> None:
        for agent in self.agents.values():
            if isinstance(agent, AsyncBot):
                agent.cancel()
        for process in self._processes.values():
            process.close()


_current: tuple[str, JobPlayer] | None = None


def play_job(token: str, data: dict[str, Any], pairing: int, numbers: Array) -> Part:
    """In a worker, which keeps its agents for as long as the jobs carry the same token."""
    global _current
    if _current is None or _current[0] != token:
        if _current:
            _current[1].close()
        _current = token, JobPlayer(Settings.model_validate(data))
    return _current[1].play(pairing, numbers)
