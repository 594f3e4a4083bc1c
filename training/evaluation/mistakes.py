"""What decisions cost, by playing out every legal move. No estimate is made on the worlds that chose it."""

from typing import NamedTuple

import numpy as np

import agents
import uno_env
from training.evaluation.advice import win_shares
from uno_env.core.structs import Array


class Losses(NamedTuple):
    """For each game of a view."""

    better: Array
    """The action that looked best."""
    gains: Array
    """(games, worlds): what that won over the action taken."""

    @property
    def loss(self) -> Array:
        return self.gains.mean(axis=1)


class Judge(NamedTuple):
    agent: agents.Agent
    show: bool = False

    def screen(self, view: uno_env.View, taken: Array, worlds: int, seed: int) -> Losses:
        """Each half of the worlds picks a move, and the other half measures it."""
        games, actions = np.nonzero(view.action_mask)
        shares = win_shares(view, actions, self.agent, worlds, seed, self.show, games)
        gains = shares - shares[actions == taken[games]][games]
        halves = np.array_split(gains, 2, axis=1)

        def best(some: Array) -> Array:
            """Each game's row. The move that was made wins a tie."""
            order = np.lexsort((actions != taken[games], -some.mean(axis=1), games))
            return order[np.searchsorted(games, np.arange(len(view)))]

        crossed = np.concatenate([halves[0][best(halves[1])], halves[1][best(halves[0])]], axis=1)
        return Losses(actions[best(gains)], crossed)

    def compare(self, view: uno_env.View, taken: Array, better: Array, worlds: int, seed: int) -> Losses:
        actions, games = np.column_stack([better, taken]).ravel(), np.arange(len(view)).repeat(2)
        shares = win_shares(view, actions, self.agent, worlds, seed, self.show, games)
        return Losses(better, shares[::2] - shares[1::2])
