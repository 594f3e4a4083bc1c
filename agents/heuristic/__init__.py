"""Our best scripted play. Each family of games has a compiled file, which reads the observation and mask."""

import importlib

import numpy as np

from agents.base import Agent
from uno_env import View
from uno_env.core.structs import Array

HEURISTICS = {"uno": "agents.heuristic.uno", "your_call": "agents.heuristic.your_call"}


class Heuristic(Agent):
    reads_events = False

    def act(self, view: View) -> Array:
        choose_all = importlib.import_module(HEURISTICS[view.game.family]).choose_all
        actions, scratch = np.empty(len(view), np.int64), np.empty(view.game.action_count, np.int64)
        choose_all(
            view.game.rules, view.observation, view.action_mask, view.random_keys(self.seed), scratch, actions
        )
        return actions

    act_apart = act
