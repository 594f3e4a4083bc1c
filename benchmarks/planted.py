"""`heuristic` with one weakness planted in it, for `training.exploit` to find."""

import numpy as np

import agents
import uno_env


class AlwaysChallenges:
    move = "challenge"
    reads_events = False

    def __init__(self, seed: int = 0) -> None:
        self.base = agents.load("heuristic", seed)

    def act(self, view: uno_env.View) -> np.ndarray:
        habit = view.game.action_names.index(self.move)
        return np.where(view.action_mask[:, habit], habit, self.base.act(view))


class AlwaysCallsUp(AlwaysChallenges):
    move = "call up"
