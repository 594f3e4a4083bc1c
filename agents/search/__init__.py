"""Determinised search: try each move in worlds that the base believes in, and let it play them out."""

import functools
import math
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from agents.names import SEARCH_BASE, load_player
from agents.sampling import sample_from
from agents.search.halving import Comparison
from agents.search.static_value import has_static_value
from agents.search.values import LONGEST_ROLLOUT, believed_values, move_values
from uno_env import Agent, Batch, Game, View
from uno_env.core.structs import Array
from uno_env.engine.agent import Assessment
from uno_env.inputs.checks import InputError, brief, whole_number

HORIZON, HORIZON_OF_STATIC_VALUE = 8, 12
STAND_IN = "heuristic-v0"
"""The base for a deck that the shipped networks cannot read."""
WORLDS_AT_ONCE = 16_384
STAGES = (0.125, 0.25, 0.25, 0.375)
"""The shares of the worlds that each stage of the halving adds."""


class Search(Agent):
    """A base with `assess`, such as a network, has opinions of its own.

    Moves that it finds unlikely are not tried, and after `horizon` decisions its value stands for the rest.
    """

    def __init__(
        self,
        seed: int = 0,
        base: Any = SEARCH_BASE,
        worlds: int = 128,
        caution: float = 0.5,
        horizon: int | None = None,
        opponent: Any = None,
        temperature: float = 0.15,
    ) -> None:
        super().__init__(seed)
        self.base, self._stand_in = load_player(base, seed), load_player(STAND_IN, seed)
        self.opponent = None if opponent is None else load_player(opponent, seed)
        self.world_count = whole_number("worlds", worlds, 1, 2**16)
        self.horizon = None if horizon is None else whole_number("horizon", horizon, 0, LONGEST_ROLLOUT)
        self.caution, self.temperature = _amount("caution", caution), _amount("temperature", temperature)
        self.games_at_once = max(WORLDS_AT_ONCE // self.world_count, 16)
        self.reads_events, self.finish = self.base.reads_events, self.base.finish
        if self.base.policy:
            self.policy = self._policy

    def base_for(self, game: Game) -> Agent:
        return self._stand_in if self.base.version == SEARCH_BASE and not self.base.plays(game) else self.base

    def check(self, game: Game) -> None:
        for agent in filter(None, (self.base_for(game), self.opponent)):
            agent.check(game)

    def worlds(self, view: View, count: int, seed: int = 0, *, skip_forced: bool = False) -> Batch:
        return self.base_for(view.game).worlds(view, count, seed, skip_forced=skip_forced)

    def act(self, view: View) -> Array:
        probabilities, _ = self._search(view, self.base_for(view.game).act(view))
        return sample_from(probabilities, view.random_keys(self.seed + 1))  # the base has used the seed's own

    def assess(self, view: View) -> Assessment:
        probabilities, value = self._search(view, self.base_for(view.game).act(view), valued=True)
        return Assessment(probabilities.astype(np.float32), value.astype(np.float32))

    def move_values(self, view: View) -> Array:
        """Each move that it would try plays all the worlds, since halving biases those that it drops."""
        base, values = self.base_for(view.game), np.full(view.action_mask.shape, np.nan, np.float32)
        games, moves = self._comparison(view, base.act(view)).open_moves(1)
        how: dict[str, Any] = {"opponent": self.opponent, "horizon": self._horizon(base, view.game)}
        values[games, moves] = believed_values(
            base, view, games, moves, self.world_count, self.seed, **how
        ).mean(1)
        return values

    def _policy(self, view: View) -> Array:
        """Its worlds follow from its seed and the view, so it searches once for each move of the base."""
        base = self.base_for(view.game)
        assert base.policy
        usual = base.policy(view)
        mixed = np.zeros(usual.shape)
        for moves in (-usual).argsort(axis=1).T:
            chances = usual[np.arange(len(view)), moves]
            if len(rows := np.flatnonzero(chances)):
                mixed[rows] += chances[rows, None] * self._search(view.select(rows), moves[rows])[0]
        return mixed

    def _search(self, view: View, usual: Array, valued: bool = False) -> tuple[Array, Array]:
        """If `valued`, the first stage is played even where there is no choice, to have a value."""
        if len(view) > (size := max(WORLDS_AT_ONCE // self.world_count, 1)):
            parts = np.array_split(np.arange(len(view)), -(-len(view) // size))
            found = [self._search(view.select(part), np.asarray(usual)[part], valued) for part in parts]
            probabilities, values = map(np.concatenate, zip(*found, strict=True))
            return probabilities, values
        base, comparison = self.base_for(view.game), self._comparison(view, usual)
        games, moves = comparison.open_moves(1 if valued else 2)
        if len(games):
            searched, horizon = np.unique(games), self._horizon(base, view.game)
            worlds = base.worlds(
                view if len(searched) == len(view) else view.select(searched), self.world_count, self.seed
            )
            for stage in _stages(self.world_count):
                rows = (self.world_count * searched.searchsorted(games))[:, None] + stage
                comparison.add(
                    games,
                    moves,
                    move_values(worlds, rows, moves, base, opponent=self.opponent, horizon=horizon),
                )
                comparison.halve(self.caution, self.world_count)
                games, moves = comparison.open_moves()
                if not len(games):
                    break
        return comparison.verdict(self.caution, self.temperature)

    def _comparison(self, view: View, usual: Array) -> Comparison:
        base = self.base_for(view.game)
        prior = base.assess(view)[0] if base.assess else np.ones(view.action_mask.shape)
        return Comparison(usual, prior, view.action_mask)

    def _horizon(self, base: Agent, game: Game) -> int:
        """Without an estimate to stop at, roll-outs go as far as they may."""
        if not (base.assess or has_static_value(game)):
            return LONGEST_ROLLOUT
        usual = HORIZON if base.assess else HORIZON_OF_STATIC_VALUE
        return usual if self.horizon is None else self.horizon


@functools.cache
def _stages(worlds: int) -> list[Array]:
    ends = dict.fromkeys([0, *(math.ceil(share * worlds) for share in accumulate(STAGES))])
    return [np.arange(start, end) for start, end in pairwise(ends)]


def without_search(agent: Agent, game: Game) -> Agent:
    """Search within search would never end, so a searching agent leaves play-outs to its base."""
    return without_search(agent.base_for(game), game) if isinstance(agent, Search) else agent


def _amount(name: str, amount: Any) -> float:
    if isinstance(amount, str) or not 0 <= amount < 100:
        raise InputError(f"{name} must be a number from 0 to 100, not {brief(amount)}")
    return float(amount)
