"""The two agents that play by chance."""

import numpy as np

from agents.base import Agent
from uno_env import View
from uno_env.core import bits, chance
from uno_env.core.kernels import entry_point
from uno_env.core.masks import actions_in
from uno_env.core.structs import Array


@entry_point
def choose_evenly(masks: Array, preferred: Array, keys: Array, actions: Array) -> None:
    """Any legal action among the preferred ones, or without one, any legal action."""
    preferred_low, preferred_high = actions_in(preferred, 0), actions_in(preferred, 1)
    for i in range(len(masks)):
        low, high = actions_in(masks[i], 0), actions_in(masks[i], 1)
        if low & preferred_low | high & preferred_high:
            low, high = low & preferred_low, high & preferred_high
        actions[i] = (
            bits.nth_of_two(low, high, chance.below(keys[i], bits.size(low) + bits.size(high)))
            if low | high
            else 0
        )


class Uniform(Agent):
    """Uniform over the legal moves. In UNO it draws for no reason, so it is far weaker than `random`."""

    reads_events = False

    def preferred(self, view: View) -> Array:
        return np.ones(view.game.action_count, np.bool_)

    def act(self, view: View) -> Array:
        actions = np.empty(len(view), np.int64)
        choose_evenly(view.action_mask, self.preferred(view), view.random_keys(self.seed), actions)
        return actions


class Random(Uniform):
    """Uniform over the legal `play ...` moves if there are any, else over all legal moves."""

    def preferred(self, view: View) -> Array:
        return view.game.play_actions
