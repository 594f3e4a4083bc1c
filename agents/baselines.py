"""The two agents that play by chance."""

import numpy as np

from agents.base import Agent
from uno_env import View
from uno_env.core import chance
from uno_env.core.kernels import entry_point
from uno_env.core.records import Array


@entry_point
def choose_evenly(masks: Array, preferred: Array, keys: Array, legal: Array, actions: Array) -> None:
    """Any legal action among the preferred ones, or without one, any legal action. `legal` is scratch."""
    for i in range(len(masks)):
        count = 0
        for action in range(masks.shape[1]):
            legal[count] = action
            count += masks[i, action] & preferred[action]
        if count == 0:
            for action in range(masks.shape[1]):
                legal[count] = action
                count += masks[i, action]
        actions[i] = legal[chance.below(keys[i], count)] if count else 0


class Uniform(Agent):
    """Uniform over the legal moves. In UNO it draws for no reason, so it is far weaker than `random`."""

    reads_events = False

    def preferred(self, view: View) -> Array:
        return np.ones(view.game.action_count, np.bool_)

    def act(self, view: View) -> Array:
        actions, scratch = np.empty(len(view), np.int64), np.empty(view.game.action_count + 1, np.int64)
        choose_evenly(view.action_mask, self.preferred(view), view.random_keys(self.seed), scratch, actions)
        return actions


class Random(Uniform):
    """Uniform over the legal `play ...` moves if there are any, else over all legal moves."""

    def preferred(self, view: View) -> Array:
        return view.game.play_actions
