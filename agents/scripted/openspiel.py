"""A policy from OpenSpiel, as one of our agents."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from agents.sampling import sample_from
from uno_env import Agent, Game, View
from uno_env.core.structs import Array
from uno_env.engine.transcript import ILLEGAL, Transcript
from uno_env.inputs.checks import InputError, brief


class SpielPolicy(Agent):
    """It replays each game's moves, to hand the policy the state with its history and the seat's recall."""

    name = "openspiel"
    game: Game

    def __init__(self, policy: Any, spiel_game: Any, seed: int = 0) -> None:
        from uno_env.envs.openspiel import SpielGame  # it needs an extra

        super().__init__(seed)
        if not isinstance(spiel_game, SpielGame):
            raise InputError(f"the game must come from uno_env.openspiel_game, not be {brief(spiel_game)}")
        if not hasattr(policy, "action_probabilities"):
            raise InputError(f"{brief(policy)} is no OpenSpiel policy: it lacks action_probabilities(state)")
        self.spiel_policy, self.spiel_game, self.game = policy, spiel_game, spiel_game.setup.game
        self._spiel_games = {self.game: spiel_game}
        """A game that it plays may have another `max_moves` or `reward` than its own."""
        self._replayed: WeakKeyDictionary[Transcript, tuple[int, Any]] = WeakKeyDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_replayed"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _replayed=WeakKeyDictionary())

    def check(self, game: Game) -> None:
        if (game.id, game.options_of_play) != (self.game.id, self.game.options_of_play):
            raise InputError(f"{self.name} is a policy for {self.game!r}, not {game!r}")

    def act(self, view: View) -> Array:
        return sample_from(self.policy(view), view.random_keys(self.seed))

    def policy(self, view: View) -> Array:
        self.check(view.game)
        probabilities = view.action_mask.astype(np.float64)
        for i in np.flatnonzero(view.action_mask.sum(axis=1) > 1).tolist():
            chances = self.spiel_policy.action_probabilities(self._state(view, i))
            probabilities[i] *= [chances.get(action, 0) for action in range(view.game.action_count)]
        return probabilities

    def _state(self, view: View, i: int) -> Any:
        transcript, now = view.transcript(i)
        moves, spiel_game = transcript.moves(now), self._spiel_game_of(view.game)
        if any(name == ILLEGAL for _, _, name in moves):
            return spiel_game.without_history(transcript.opening(), [action for _, action, _ in moves])
        made, state = self._replayed.get(transcript, (0, None))
        if state is None or made > len(moves):
            made, state = 0, spiel_game.state_at(transcript.opening())
        first = int(now["move_count"]) - len(moves)
        for number, (_, action, _) in enumerate(moves[made:], first + made):
            if number == state.moment.states["move_count"][0]:  # or else it has skipped this forced move
                state.apply_action(action)
        self._replayed[transcript] = len(moves), state
        return state.clone()  # the policy may move in it

    def _spiel_game_of(self, game: Game) -> Any:
        if game not in self._spiel_games:
            own = self.spiel_game.get_parameters()
            self._spiel_games[game] = self.spiel_game.of(game, own["skip_forced"], own["seed"])
        return self._spiel_games[game]


def from_openspiel(policy: Any, spiel_game: Any, seed: int = 0) -> Agent:
    """An agent that samples `policy`, which is for a game from `uno_env.openspiel_game`."""
    return SpielPolicy(policy, spiel_game, seed)
