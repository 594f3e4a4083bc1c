"""Determinised search: try each move in sampled worlds, and let a base agent play them out."""

from functools import partial
from typing import Any

import numpy as np

from agents.names import load_player
from agents.sampling import COLDEST, sample_from, softmax
from agents.search.static_value import has_static_value, static_value
from agents.search.values import move_values
from agents.search.worlds import even_worlds, likely_worlds
from uno_env import Agent, Game, Seating, View
from uno_env.core.structs import Array
from uno_env.engine.agent import Assessment
from uno_env.inputs.checks import InputError, brief, whole_number

LONGEST_ROLLOUT = 400
"""In decisions. Games that last longer count what they have paid so far."""
HORIZON, HORIZON_OF_STATIC_VALUE = 8, 12
LONGEST_RECALL = 16
UNLIKELY = 0.01
WORLDS_AT_ONCE = 8192
"""A tournament hands it about so many games that their worlds come to this."""
STAGES = (0.125, 0.25, 0.25, 0.375)
"""The shares of the worlds that each stage adds."""


class Comparison:
    """Each move against the base's own, in the same worlds. The arrays are (games, A)."""

    def __init__(self, usual: Array, prior: Array, legal: Array) -> None:
        self.usual, self.prior = usual, prior
        """The base's move in each game, and its probabilities, which are all ones if it has no `assess`."""
        self.is_usual = (np.arange(legal.shape[1]) == usual[:, None]) & legal
        self.alive = (legal & (prior >= UNLIKELY)) | self.is_usual
        """The moves that are still tried."""
        self._rewards, self._gains, self._squares = np.zeros((3, *legal.shape))
        self._worlds = np.zeros((len(legal), 1))

    def add(self, games: Array, moves: Array, rewards: Array) -> None:
        """`rewards` is (moves, worlds). Each of these games has the base's own among its moves."""
        is_usual = self.is_usual[games, moves]
        of_usual = np.zeros((len(self.usual), rewards.shape[1]), rewards.dtype)
        of_usual[games[is_usual]] = rewards[is_usual]
        gains = rewards - of_usual[games]
        self._rewards[games, moves] += rewards.sum(axis=1)
        self._gains[games, moves] += gains.sum(axis=1)
        self._squares[games, moves] += np.square(gains).sum(axis=1)
        self._worlds[games[is_usual]] += rewards.shape[1]

    @property
    def worlds(self) -> Array:
        return np.maximum(self._worlds, 1)

    @property
    def reward(self) -> Array:
        return self._rewards / self.worlds

    @property
    def gain(self) -> Array:
        """What a move earns over the base's, on average."""
        return self._gains / self.worlds

    @property
    def error(self) -> Array:
        """The standard error of that. One imagined difference of 1 keeps it above 0."""
        return np.sqrt(self._squares + 1 - self.worlds * self.gain**2) / self.worlds

    def halve(self, caution: float, all_worlds: int) -> None:
        """Keep the base's move, and the better half of those that may yet beat it by `caution` errors."""
        upper_bound = np.where(self.alive & ~self.is_usual, self.gain + self.error, -np.inf)
        final_error = self.error * np.sqrt(self.worlds / all_worlds)
        rank = (-upper_bound).argsort(axis=1, kind="stable").argsort(axis=1)
        in_better_half = 2 * rank + 1 < self.alive.sum(axis=1, keepdims=True)
        self.alive = ((upper_bound > caution * final_error) & in_better_half) | self.is_usual

    def probabilities(self, caution: float, temperature: float) -> Array:
        """A gain of z standard errors multiplies the base's odds by exp((z - caution) / temperature)."""
        lead = np.where(self.is_usual, 0, self.gain / self.error - caution)
        logits = np.log(np.maximum(self.prior, UNLIKELY)) + lead / max(temperature, COLDEST)
        return softmax(logits, self.alive)


class Search(Agent):
    """Successive halving (Karnin et al., 2013) over the moves, with the base's own move as the one to beat.

    A base with `assess`, such as a network, is dear to roll out and has opinions of its own. Moves that it
    finds UNLIKELY are not tried, and after `horizon` decisions its value stands for the rest of the game.
    """

    def __init__(
        self,
        seed: int = 0,
        base: Any = "heuristic",
        worlds: int = 512,
        caution: float = 0.5,
        horizon: int | None = None,
        opponent: Any = None,
        recall: int = 0,
        temperature: float = 0.15,
    ) -> None:
        super().__init__(seed)
        self.base = load_player(base, seed)
        self.opponent = None if opponent is None else load_player(opponent, seed)
        self.worlds = whole_number("worlds", worlds, 1, 2**16)
        if horizon is None:
            horizon = HORIZON if self.base.assess else HORIZON_OF_STATIC_VALUE
        self.horizon = whole_number("horizon", horizon, 0, LONGEST_ROLLOUT)
        self.recall = whole_number("recall", recall, 0, LONGEST_RECALL)
        self.caution, self.temperature = _amount("caution", caution), _amount("temperature", temperature)
        self.games_at_once = max(WORLDS_AT_ONCE // self.worlds, 16)
        self.reads_events, self.finish = self.base.reads_events, self.base.finish
        if self.base.policy:
            self.policy = self._policy

    def check(self, game: Game) -> None:
        for agent in filter(None, (self.base, self.opponent)):
            agent.check(game)

    def act(self, view: View) -> Array:
        probabilities = self._search(view, self.base.act(view)).probabilities
        return sample_from(probabilities, view.random_keys(self.seed + 1))  # the base has used the seed's own

    def assess(self, view: View) -> Assessment:
        probabilities, value = self._search(view, self.base.act(view), valued=True)
        return Assessment(probabilities.astype(np.float32), value.astype(np.float32))

    def _policy(self, view: View) -> Array:
        """Its worlds follow from its seed and the view, so it searches once for each move of the base."""
        assert self.base.policy
        usual = self.base.policy(view)
        mixed = np.zeros(usual.shape)
        for moves in (-usual).argsort(axis=1).T:
            chances = usual[np.arange(len(view)), moves]
            if len(rows := np.flatnonzero(chances)):
                mixed[rows] += (
                    chances[rows, None] * self._search(view.select(rows), moves[rows]).probabilities
                )
        return mixed

    def _search(self, view: View, usual: Array, valued: bool = False) -> Assessment:
        """If `valued`, the first stage is played even where there is no choice, to have a value."""
        prior = self.base.assess(view)[0] if self.base.assess else np.ones(view.action_mask.shape)
        comparison = Comparison(np.asarray(usual), prior, view.action_mask)
        worlds_so_far = np.ceil(np.cumsum(STAGES) * self.worlds).astype(int)
        for stage, worlds in enumerate(np.diff(worlds_so_far, prepend=0).tolist()):
            is_open = (comparison.alive.sum(axis=1, keepdims=True) > 1) | (valued and stage == 0)
            games, moves = np.nonzero(comparison.alive & is_open)
            if worlds and len(games):
                seed = self.seed * len(STAGES) + stage
                comparison.add(games, moves, self._roll_out(view, games, moves, worlds, seed))
                comparison.halve(self.caution, self.worlds)
        probabilities = comparison.probabilities(self.caution, self.temperature)
        return Assessment(probabilities, (probabilities * comparison.reward).sum(axis=1))

    def _roll_out(self, view: View, games: Array, moves: Array, worlds: int, seed: int) -> Array:
        return move_values(
            view,
            games,
            moves,
            self.base,
            worlds,
            seed,
            opponent=self.opponent,
            deal=partial(likely_worlds, self.opponent or self.base, self.recall)
            if self.recall
            else even_worlds,
            horizon=self.horizon if self.base.assess or has_static_value(view.game) else None,
            longest=LONGEST_ROLLOUT,
            payoff=self._reward,
        )

    def _reward(self, seating: Seating, seats: Array) -> Array:
        """A value is learnt only at the seat's own decisions, which is where a horizon leaves each game."""
        rewards, batch = seating.returns[np.arange(len(seats)), seats], seating.batch
        if len(rows := seating.waiting()):
            rewards[rows] += (
                self.base.assess(batch.view(rows))[1] if self.base.assess else static_value(batch, rows)
            )
        return rewards


def without_search(agent: Agent) -> Agent:
    """Search within search would never end, so a searching agent leaves play-outs to its base."""
    return without_search(agent.base) if isinstance(agent, Search) else agent


def _amount(name: str, amount: Any) -> float:
    if isinstance(amount, str) or not 0 <= amount < 100:
        raise InputError(f"{name} must be a number from 0 to 100, not {brief(amount)}")
    return amount
