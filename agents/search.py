"""Determinised search: try each move on resampled games, and let a base agent play them out."""

from typing import Any

import numpy as np

import uno_env
from agents.base import Agent, Assessment
from agents.built_in import FIRST
from agents.loading import load_player
from agents.play_outs import play_outs
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief, whole_number

LONGEST_ROLLOUT = 400
"""In decisions. Games that last longer count what they have paid so far."""
HORIZON = 8
UNLIKELY = 0.01
GAMES_AT_ONCE = 8192
STAGES = (0.125, 0.25, 0.25, 0.375)
"""The shares of the worlds that each stage adds."""


class Search(Agent):
    """All moves meet the same worlds, and so are compared by their differences from the base's own move.

    The worlds come in stages. After each, moves that are unlikely to beat the base's are dropped, and at most
    half go on. The base's move stands unless another is better by `caution` standard errors.

    A base with `assess`, such as a network, is dear to roll out and has opinions of its own. Moves that it
    finds UNLIKELY are not tried, and after `horizon` decisions its value stands for the rest of the game.
    """

    def __init__(
        self,
        seed: int = 0,
        base: Any = "heuristic",
        worlds: int = 512,
        caution: float = 1.0,
        horizon: int = HORIZON,
    ) -> None:
        super().__init__(seed)
        self.base = load_player(base, seed, FIRST)  # or this version would change with a newer base
        self.worlds = whole_number("worlds", worlds, 1, 2**16)
        if isinstance(caution, str) or not 0 <= caution < 100:
            raise InputError(f"caution must be a number from 0 to 100, not {brief(caution)}")
        self.caution, self.horizon = caution, whole_number("horizon", horizon, 0, LONGEST_ROLLOUT)
        self.games_at_once = max(GAMES_AT_ONCE // self.worlds, 16)
        self._assess, self.reads_events = self.base.traits.assess, self.base.traits.reads_events
        if self.base.traits.finish:
            self.finish = self.base.traits.finish

    def check(self, game: uno_env.Game) -> None:
        self.base.traits.check(game)

    def act(self, view: uno_env.View) -> Array:
        return self._search(view, valued=False)[0]

    def assess(self, view: uno_env.View) -> Assessment:
        actions, values = self._search(view, valued=True)
        chosen = (np.arange(view.game.action_count) == actions[:, None]) & view.action_mask
        return Assessment(chosen.astype(np.float32), values)

    def _search(self, view: uno_env.View, valued: bool) -> tuple[Array, Array]:
        """If `valued`, the first stage is played even where there is no choice, to have a value."""
        usual, everyone = np.array(self.base.act(view)), np.arange(len(view))
        alive = view.action_mask & (self._assess(view)[0] >= UNLIKELY if self._assess else True)
        alive[everyone, usual] = view.action_mask[everyone, usual]
        gains, squares, paid = (np.zeros(alive.shape) for _ in range(3))
        played = np.zeros((len(view), 1))
        edges = np.ceil(np.cumsum(STAGES) * self.worlds).astype(int)
        for stage, worlds in enumerate(np.diff(edges, prepend=0).tolist()):
            wanted = (alive.sum(axis=1, keepdims=True) > 1) | (valued and stage == 0)
            games, moves = np.nonzero(alive & wanted)
            if not worlds or not len(games):
                continue
            rewards = self._roll_out(view, games, moves, worlds, self.seed * len(STAGES) + stage)
            own = np.flatnonzero(moves == usual[games])
            differences = rewards - rewards[own[np.searchsorted(games[own], games)]]
            gains[games, moves] += differences.sum(axis=1)
            squares[games, moves] += np.square(differences).sum(axis=1)
            paid[games, moves] += rewards.sum(axis=1)
            played[games[own]] += worlds

            count = np.maximum(played, 1)
            gain = gains / count
            error = np.sqrt(squares + 1 - count * gain**2) / count
            hope = np.where(alive, gain + error, -np.inf)
            hope[everyone, usual] = -np.inf
            rank = (-hope).argsort(axis=1, kind="stable").argsort(axis=1)
            alive = (hope > self.caution * error * np.sqrt(count / self.worlds)) & (
                2 * rank + 1 < alive.sum(axis=1, keepdims=True)
            )
            alive[everyone, usual] = view.action_mask[everyone, usual]
        count = np.maximum(played, 1)
        margin = np.where(alive, gains - self.caution * np.sqrt(squares + 1 - gains**2 / count), -np.inf)
        actions = np.where(margin.max(axis=1) > 0, margin.argmax(axis=1), usual)
        return actions, (paid[everyone, actions] / count[:, 0]).astype(np.float32)

    def _roll_out(self, view: uno_env.View, games: Array, moves: Array, worlds: int, seed: int) -> Array:
        """(moves, worlds): the seat's reward when it makes that move, and the base plays on for all."""
        # A value is learnt only at the seat's own decisions, which is where a horizon leaves each game.
        limits: Any = {
            "at_once": GAMES_AT_ONCE,
            "horizon": self._assess and self.horizon,
            "longest": LONGEST_ROLLOUT,
        }
        rewards = []
        for seating, seats in play_outs(view, games, moves, self.base, worlds, seed, **limits):
            returns = seating.returns[np.arange(len(seats)), seats]
            if self._assess and len(waiting := seating.waiting()):
                returns[waiting] += self._assess(seating.batch.view(waiting))[1]
            rewards.append(returns.reshape(-1, worlds))
        return np.concatenate(rewards)
