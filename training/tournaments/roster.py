"""The agents that a command has loaded: a user's files each in a process of its own, and the rest here."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from agents.bots import Bot
from agents.bots.host import Terms
from agents.bots.opened import Files, state_digest
from agents.bots.process import ProcessHost
from agents.names import Spec, fingerprint_of, load_player
from uno_env import Agent, Game
from uno_env.inputs.checks import InputError

Agents = Iterable[Any] | Mapping[str, Any]


def named(agents: Agents) -> tuple[list[str], dict[str, Any]]:
    """Every agent's name, and by label those that are no names."""
    if isinstance(agents, str | os.PathLike):
        raise InputError(f"agents must be a list, such as [{os.fspath(agents)!r}, 'random']")
    names, objects = [], {}
    for label, agent in (
        agents.items() if isinstance(agents, Mapping) else ((None, agent) for agent in agents)
    ):
        if label is not None and "=" in label:
            raise InputError(f"a label cannot hold `=`: {label!r}")
        if isinstance(agent, str | os.PathLike):
            names.append(os.fspath(agent) if label is None else f"{label}={os.fspath(agent)}")
        else:
            label = label or getattr(agent, "name", None) or getattr(agent, "__name__", type(agent).__name__)
            names.append(label := label.replace("=", " "))
            objects[label] = agent
    return names, objects


class Roster:
    def __init__(
        self, specs: dict[str, Spec], objects: dict[str, Any], game: Game, seed: int, terms: Terms
    ) -> None:
        """`objects` are the agents that a caller passed as such. Both they and `specs` are by label."""
        self.specs, self.objects, self._game, self._seed, self._terms = specs, objects, game, seed, terms
        self.agents: dict[str, Agent] = {}
        self._processes: dict[str, ProcessHost] = {}
        self._fingerprints: dict[str, str] = {}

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

    def opened(self, label: str) -> Files:
        return dict(self._processes[label].opened) if label in self._processes else {}

    def close(self) -> None:
        bots = [agent for agent in self.agents.values() if isinstance(agent, Bot)]
        for host in {*self._processes.values(), *(bot.host for bot in bots)}:
            host.close()
            host.terms = Terms()  # a caller's own agent outlives the command

    def load(self, labels: list[str]) -> dict[str, str]:
        """Returns why each that failed did so."""
        failures = {}
        if not self._terms.move_seconds:  # or else each would be charged for the time of those beside it
            for label in labels:
                self._process(label)
        for label in labels:
            try:
                (agent := self._agent(label)).check(self._game)
                self.agents[label] = agent
            except InputError as error:
                failures[label] = str(error)
        return failures

    def _process(self, label: str) -> ProcessHost | None:
        """That of a user's file or module, which starts to load when it is first asked for."""
        spec = self.specs[label]
        if spec.is_user_code and label not in self.objects and label not in self._processes:
            self._processes[label] = spec.start_process(self._seed, self._game, self._terms)
        return self._processes.get(label)

    def _agent(self, label: str) -> Agent:
        spec = self.specs[label]
        if process := self._process(label):
            process.await_loading()
            return Bot(label, process, self._seed)
        if label not in self.objects:
            self._fingerprints[label] = spec.fingerprint()
            return spec.load(self._seed)
        agent = load_player(self.objects[label], self._seed)
        self._fingerprints[label] = fingerprint_of(agent)
        if isinstance(agent, Bot):
            agent.host.terms = self._terms
        return agent


def refuse(failures: dict[str, str]) -> None:
    if len(failures) == 1:
        raise InputError("agent {}: {}".format(*failures.popitem()))
    if failures:
        listed = "".join(f"\n  {label}: {error}" for label, error in failures.items())
        raise InputError(f"{len(failures)} agents cannot play:{listed}")
