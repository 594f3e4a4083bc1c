"""An agent's probabilities at nodes of the game tree, as it really plays there."""

import numpy as np

import agents
import uno_env
from agents.bots import Bot
from agents.sampling import normalised
from agents.search import without_search
from training.evaluation.advice import policy_of
from uno_env.core.structs import Array
from uno_env.engine.game_tree import Nodes
from uno_env.inputs.checks import InputError

ASTRAY = 1e-9
"""The weight of a sample in which the agent would not itself have come to the node."""
ASKED_AT_ONCE = 2048


class Questioner:
    """It asks `policy`. An agent without one is asked to act, `samples` times at each node."""

    def __init__(self, agent: agents.Agent, samples: int) -> None:
        self.agent, self.samples = agent, samples
        self._games = 0

    def probabilities(self, nodes: Nodes, rows: Array) -> Array:
        if self.agent.policy:
            return self._ask(nodes, rows)[0]
        counts = np.zeros((len(rows), nodes.game.action_count))
        places = np.arange(len(rows)).repeat(self.samples)
        for some in np.array_split(places, -(-len(places) // ASKED_AT_ONCE)):
            chosen, came = self._ask(nodes, rows[some])
            np.add.at(counts, some, chosen * np.where(came, 1, ASTRAY)[:, None])
        return normalised(counts)

    def _ask(self, nodes: Nodes, rows: Array) -> tuple[Array, Array]:
        """In new games: its probabilities, and whether its own earlier moves led there."""
        ids, agent = self._games + np.arange(len(rows)), self.agent
        self._games += len(rows)
        came = np.ones(len(rows), bool)
        # Ours have `finish` if they remember anything, but a user's object need not.
        if agent.finish or isinstance(without_search(agent, nodes.game), Bot):
            came = self._lead_up(nodes, rows, nodes.player[rows], ids)
        view = nodes.view(rows, ids, agent.reads_events)
        answer = policy_of(agent, view)
        if agent.finish:
            agent.finish(view, np.zeros(len(rows), np.float32))
        return self._checked(view, answer), came

    def _lead_up(self, nodes: Nodes, rows: Array, seats: Array, ids: Array) -> Array:
        """Let it act at the seats' earlier decisions, so that it remembers them. Returns where it agreed."""
        if nodes.edges is None:
            return np.ones(len(rows), bool)
        parents, rows, made = nodes.edges.parents, nodes.edges.rows[rows], nodes.edges.actions[rows]
        came = self._lead_up(parents, rows, seats, ids)
        if len(own := np.flatnonzero(parents.player[rows] == seats)):
            came[own] &= (
                self.agent.act(parents.view(rows[own], ids[own], self.agent.reads_events)) == made[own]
            )
        return came

    def _checked(self, view: uno_env.View, answer: Array) -> Array:
        probabilities, mask = np.asarray(answer, np.float64), view.action_mask
        if probabilities.shape != mask.shape:
            raise InputError(
                f"the policy of {self.agent.name} must have shape {mask.shape}, not {probabilities.shape}"
            )
        if not ((probabilities >= 0).all() and np.allclose((probabilities * mask).sum(axis=1), 1, atol=1e-3)):
            raise InputError(
                f"the policy of {self.agent.name} must share a probability of 1 among the legal moves"
            )
        return normalised(probabilities * mask)
