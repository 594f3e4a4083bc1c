"""Our best scripted play. Each family of games has a compiled file, which reads the observation and mask."""

import importlib

import numpy as np

from uno_env import Agent, View
from uno_env.core.structs import Array

HEURISTICS = {"uno": "agents.scripted.heuristic_uno", "your_call": "agents.scripted.heuristic_your_call"}


class Heuristic(Agent):
    reads_events = False
    reads_only_observations = batch_invariant = True

    def act(self, view: View) -> Array:
        choose_all = importlib.import_module(HEURISTICS[view.game.family]).choose_all
        actions, scratch = np.empty(len(view), np.int64), np.empty(view.game.action_count, np.int64)
        choose_all(
            view.game.rules, view.observation, view.action_mask, view.random_keys(self.seed), scratch, actions
        )
        return actions

    def policy(self, view: View) -> Array:
        """The scripts add uniform noise to each move's worth. This is the exact policy that comes of that."""
        rate_all = importlib.import_module(HEURISTICS[view.game.family]).rate_all
        worths, noises = np.full(view.action_mask.shape, -np.inf), np.zeros(view.action_mask.shape)
        worths[np.arange(len(view)), self.act(view)] = 0  # it stands where nothing is left to chance
        rate_all(view.game.rules, view.observation, view.action_mask, worths, noises)
        return chances_of_best(worths, noises) * view.action_mask


def chances_of_best(worths: Array, noises: Array) -> Array:
    """The chance that each move's worth, plus a uniform share of its noise, is the greatest in its row.

    The density of the greatest is a polynomial between the moves' upper ends, so Gauss's rule is exact.
    """
    lows = worths - worths.max(axis=1, keepdims=True)
    highs = np.maximum(lows + noises, 0)
    count = max(int(np.count_nonzero(highs, axis=1).max(initial=0)), 1)
    rivals = np.argsort(highs, axis=1)[:, -count:]
    low, high = (np.take_along_axis(ends, rivals, axis=1) for ends in (np.where(highs > 0, lows, -1), highs))
    won, start = np.zeros(low.shape), np.zeros((len(low), 1))
    nodes, weights = np.polynomial.legendre.leggauss(count // 2 + 1)
    for end in high.T[:, :, None]:
        for node, weight in zip((nodes + 1) / 2, weights / 2, strict=True):
            best = np.maximum(start + node * (end - start), 1e-300)
            all_below = np.minimum((best - low) / (high - low), 1).prod(axis=1, keepdims=True)
            won += weight * (end - start) * all_below * (high > best) / (best - low)
        start = end
    chances, rows, first = np.zeros(worths.shape), np.arange(len(worths)), worths.argmax(axis=1)
    np.put_along_axis(chances, rivals, won, axis=1)
    chances[rows, first] += np.maximum(1 - won.sum(axis=1), 0)  # if it has no noise, and no other passes it
    return chances
