"""Our best scripted play. Each family of games has a compiled file, which reads the observation and mask."""

import importlib

import numpy as np

from agents.base import Agent
from agents.heuristic.noise import chances_of_best
from uno_env import View
from uno_env.core.structs import Array

HEURISTICS = {"uno": "agents.heuristic.uno", "your_call": "agents.heuristic.your_call"}


class Heuristic(Agent):
    reads_events = False
    reads_only_observations = True

    def act(self, view: View) -> Array:
        choose_all = importlib.import_module(HEURISTICS[view.game.family]).choose_all
        actions, scratch = np.empty(len(view), np.int64), np.empty(view.game.action_count, np.int64)
        choose_all(
            view.game.rules, view.observation, view.action_mask, view.random_keys(self.seed), scratch, actions
        )
        return actions

    act_apart = act

    def policy(self, view: View) -> Array:
        rate_all = importlib.import_module(HEURISTICS[view.game.family]).rate_all
        worths, noises = np.full(view.action_mask.shape, -np.inf), np.zeros(view.action_mask.shape)
        worths[np.arange(len(view)), self.act(view)] = 0  # it stands where nothing is left to chance
        rate_all(view.game.rules, view.observation, view.action_mask, worths, noises)
        return chances_of_best(worths, noises) * view.action_mask
