"""The two agents that play by chance."""

import numpy as np

from agents.sampling import normalised
from uno_env import Agent, View
from uno_env.core.kernels import entry_point
from uno_env.core.loop import random_action
from uno_env.core.masks import actions_in
from uno_env.core.structs import Array


@entry_point
def choose_evenly(masks: Array, preferred: int, keys: Array, actions: Array) -> None:
    for i in range(len(masks)):
        actions[i] = random_action(actions_in(masks[i], 0), actions_in(masks[i], 1), preferred, keys[i])


class Uniform(Agent):
    """Uniform over the legal moves. In UNO it draws for no reason, so it is far weaker than `random`."""

    reads_events = False
    reads_only_observations = batch_invariant = True

    def preferred(self, view: View) -> int:
        """The set of the actions that go before all others."""
        return 0

    def act(self, view: View) -> Array:
        actions = np.empty(len(view), np.int64)
        choose_evenly(view.action_mask, self.preferred(view), view.random_keys(self.seed), actions)
        return actions

    def policy(self, view: View) -> Array:
        preferred = self.preferred(view) % 2**64
        first = view.action_mask & [preferred >> action & 1 == 1 for action in range(view.game.action_count)]
        return normalised(np.where(first.any(axis=1, keepdims=True), first, view.action_mask))


class Random(Uniform):
    """Uniform over the legal `play ...` moves if there are any, else over all legal moves."""

    def preferred(self, view: View) -> int:
        return int(view.game.rules["plays"][0])
