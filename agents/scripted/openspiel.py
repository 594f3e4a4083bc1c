"""A policy from OpenSpiel, as one of our agents."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from agents.sampling import sample_from
from uno_env import Agent, Game, View
from uno_env.core.structs import Array
from uno_env.engine.transcript import Transcript
from uno_env.envs.recall import RecalledGame
from uno_env.inputs.checks import InputError, brief


class SpielPolicy(Agent):
    """It replays each game's moves, to hand the policy the state with the seat's whole recall."""

    name = "openspiel"
    game: Game

    def __init__(self, policy: Any, spiel_game: Any, seed: int = 0) -> None:
        from uno_env.envs.openspiel import SpielGame, SpielState  # it needs an extra

        super().__init__(seed)
        if not isinstance(spiel_game, SpielGame):
            raise InputError(f"the game must come from uno_env.openspiel_game, not be {brief(spiel_game)}")
        if not hasattr(policy, "action_probabilities"):
            raise InputError(f"{brief(policy)} is no OpenSpiel policy: it lacks action_probabilities(state)")
        self.spiel_policy, self.spiel_game, self.game = policy, spiel_game, spiel_game.setup.game
        self._state_of = SpielState
        self._replayed: WeakKeyDictionary[Transcript, tuple[int, RecalledGame]] = WeakKeyDictionary()

    def check(self, game: Game) -> None:
        if (game.id, game.options_of_play) != (self.game.id, self.game.options_of_play):
            raise InputError(f"{self.name} is a policy for {self.game!r}, not {game!r}")

    def act(self, view: View) -> Array:
        return sample_from(self.policy(view), view.random_keys(self.seed))

    def policy(self, view: View) -> Array:
        self.check(view.game)
        probabilities = view.action_mask.astype(np.float64)
        for i in np.flatnonzero(view.action_mask.sum(axis=1) > 1).tolist():
            chances = self.spiel_policy.action_probabilities(
                self._state_of(self.spiel_game, self._recalled(view, i))
            )
            probabilities[i] *= [chances.get(action, 0) for action in range(view.game.action_count)]
        return probabilities

    def _recalled(self, view: View, i: int) -> RecalledGame:
        transcript, state = view.transcript(i)
        moves, known = transcript.moves(state), self._replayed.get(transcript)
        made, recalled = (
            known
            if known and known[0] <= len(moves)
            else (0, RecalledGame.of(view.game, transcript.opening()))
        )
        for _, action, _ in moves[made:]:
            recalled = recalled.after(action)
        self._replayed[transcript] = len(moves), recalled
        return recalled


def from_openspiel(policy: Any, spiel_game: Any, seed: int = 0) -> Agent:
    """An agent that samples `policy`, which is for a game from `uno_env.openspiel_game`."""
    return SpielPolicy(policy, spiel_game, seed)
