"""Who the learner meets: itself, its past snapshots, and named agents, mixed by weight."""

import copy
from collections.abc import Mapping

import numpy as np
import torch

import agents
import uno_env
from agents.names import load_player
from agents.networks import NetworkAgent
from training.learning.config import SELF, SNAPSHOTS, Config
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, team_count


class Opponents:
    """Each opponent keeps its share of a batch's rows, and there takes all seats that are not the learner's.

    If one were drawn for each game, long games would crowd the others out: two copies of a policy that
    learn to wait for each other end up in every row, and training collapses.
    """

    def __init__(
        self, config: Config, policy: NetworkAgent, rows: int, seed: int, self_as_agent: bool = False
    ) -> None:
        """Against `self`, the learner plays every seat, unless it can learn from only one of them."""
        self.policy, self.every = policy, config.snapshots.every
        self.rng = np.random.default_rng(seed)
        self.snapshots: list[NetworkAgent] = []
        self.taken = 0
        self.agents: list[uno_env.Agent] = []
        self._rows, self._weights = rows, dict[int, float]()
        for name, weight in config.opponents.items():
            if not weight:
                continue
            if name == SELF and not self_as_agent:
                self._weights[uno_env.CALLER] = weight
                continue
            if name == SNAPSHOTS:
                self.snapshots = [
                    policy.with_network(copy.deepcopy(policy.network), policy.temperature, seed)
                    for _ in range(config.snapshots.keep)
                ]
                joining: list[agents.Agent] = list(self.snapshots)
            else:
                joining = [
                    policy.with_network(policy.network, policy.temperature, seed)
                    if name == SELF
                    else load_player(name, seed)
                ]
            self._weights |= {len(self.agents) + i: weight / len(joining) for i in range(len(joining))}
            self.agents += joining
        self.weigh({})

    def weigh(self, weights: Mapping[uno_env.Agent, float]) -> None:
        """Give some of the `agents` new weights, for the games that start from now on."""
        self._weights |= {self.agents.index(agent): weight for agent, weight in weights.items()}
        places, bounds = np.array(list(self._weights)), np.cumsum(list(self._weights.values()))
        self.in_row = places[np.searchsorted(bounds, (np.arange(self._rows) + 0.5) / self._rows * bounds[-1])]
        """Each row's opponent: its place in `agents`, or CALLER."""

    def plan(self, game: uno_env.Game, rows: Array) -> Array:
        """A seating plan for new games in these rows, with the learner in a random seat or team."""
        own = own_seats(game, self.rng.integers(team_count(game), size=len(rows)))
        return np.where(own, uno_env.CALLER, self.in_row[rows, None])

    def refresh(self, steps: int) -> None:
        """When it is time, the oldest snapshot becomes a copy of the policy."""
        if self.snapshots and steps // self.every > self.taken:
            self.taken += 1
            oldest = self.snapshots[self.taken % len(self.snapshots)]
            oldest.network.load_state_dict(self.policy.network.state_dict())

    def state_dict(self) -> dict[str, object]:
        weights: list[dict[str, torch.Tensor]] = [agent.network.state_dict() for agent in self.snapshots]
        return {"rng": self.rng.bit_generator.state, "taken": self.taken, "snapshots": weights}

    def load_state_dict(self, state: dict) -> None:
        self.rng.bit_generator.state, self.taken = state["rng"], state["taken"]
        for agent, weights in zip(self.snapshots, state["snapshots"], strict=True):
            agent.network.load_state_dict(weights)
