"""`search-v0`: all worlds count alike, and it makes the one move that looks best."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

import uno_env
from agents.base import Agent, Assessment, sampled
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


class Evidence(NamedTuple):
    """(games, A) each, but for `usual`."""

    usual: Array
    """The base's own moves."""
    prior: Array
    """The base's probabilities, or all ones if it has no `assess`."""
    alive: Array
    """The moves that were never dropped."""
    gain: Array
    """What each earned over the base's move, summed over the worlds."""
    error: Array
    """The standard error of that."""


def checked_amount(name: str, amount: Any) -> float:
    if isinstance(amount, str) or not 0 <= amount < 100:
        raise InputError(f"{name} must be a number from 0 to 100, not {brief(amount)}")
    return amount


class Search(Agent):
    """All moves meet the same worlds, and so are compared by their differences from the base's own move.

    The worlds come in stages. After each, moves that are unlikely to beat the base's are dropped, and at most
    half go on. The base's move stands unless another is better by `caution` standard errors.

    A base with `assess`, such as a network, is dear to roll out and has opinions of its own. Moves that it
    finds UNLIKELY are not tried, and after `horizon` decisions its value stands for the rest of the game.
    """

    versions: ClassVar[Mapping[str, str]] = FIRST
    """What a bare name means as its base. Otherwise this version would change with a newer base."""

    def __init__(
        self,
        seed: int = 0,
        base: Any = "heuristic",
        worlds: int = 512,
        caution: float = 1.0,
        horizon: int = HORIZON,
    ) -> None:
        super().__init__(seed)
        self.base = load_player(base, seed, self.versions)
        self.worlds = whole_number("worlds", worlds, 1, 2**16)
        self.caution = checked_amount("caution", caution)
        self.horizon = whole_number("horizon", horizon, 0, LONGEST_ROLLOUT)
        self.games_at_once = max(GAMES_AT_ONCE // self.worlds, 16)
        self._assess, self.reads_events = self.base.traits.assess, self.base.traits.reads_events
        if self.base.traits.policy:
            self.policy = self._policy
        if self.base.traits.finish:
            self.finish = self.base.traits.finish

    def check(self, game: uno_env.Game) -> None:
        self.base.traits.check(game)

    def act(self, view: uno_env.View) -> Array:
        probabilities = self._search(view, self.base.act(view), valued=False).probabilities
        return sampled(view, probabilities, self.seed + 1)  # the base has used the seed's own keys

    def assess(self, view: uno_env.View) -> Assessment:
        return Assessment(
            *(part.astype(np.float32) for part in self._search(view, self.base.act(view), valued=True))
        )

    def decide(self, evidence: Evidence) -> Array:
        """Each move's probability."""
        margin = np.where(evidence.alive, evidence.gain - self.caution * evidence.error, -np.inf)
        return np.eye(margin.shape[1])[
            np.where(margin.max(axis=1) > 0, margin.argmax(axis=1), evidence.usual)
        ]

    def play_out_settings(self, game: uno_env.Game) -> dict[str, Any]:
        return {
            "at_once": GAMES_AT_ONCE,
            "longest": LONGEST_ROLLOUT,
            "horizon": self._assess and self.horizon,
        }

    def value(self, batch: uno_env.Batch, rows: Array) -> Array:
        """A value is learnt only at the seat's own decisions, which is where a horizon leaves each game."""
        assert self._assess
        return self._assess(batch.view(rows))[1]

    def _policy(self, view: uno_env.View) -> Array:
        """Its worlds follow from its seed and the view, so it searches once for each move of the base."""
        assert self.base.traits.policy
        usual = self.base.traits.policy(view)
        mixed = np.zeros(usual.shape)
        for moves in (-usual).argsort(axis=1).T:
            chances = usual[np.arange(len(view)), moves]
            if len(rows := np.flatnonzero(chances)):
                mixed[rows] += chances[rows, None] * self._search(view.select(rows), moves[rows], False)[0]
        return mixed

    def _search(self, view: uno_env.View, usual: Array, valued: bool) -> Assessment:
        """If `valued`, the first stage is played even where there is no choice, to have a value."""
        usual, everyone = np.array(usual), np.arange(len(view))
        prior = self._assess(view)[0] if self._assess else np.ones(view.action_mask.shape)
        alive = view.action_mask & (prior >= UNLIKELY)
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
        evidence = Evidence(usual, prior, alive, gains, np.sqrt(squares + 1 - gains**2 / count))
        probabilities = self.decide(evidence) * view.action_mask
        return Assessment(probabilities, (probabilities * paid / count).sum(axis=1))

    def _roll_out(self, view: uno_env.View, games: Array, moves: Array, worlds: int, seed: int) -> Array:
        """(moves, worlds): the seat's reward when it makes that move, and the base plays on."""
        rewards, settings = [], self.play_out_settings(view.game)
        for seating, seats in play_outs(view, games, moves, self.base, worlds, seed, **settings):
            returns = seating.returns[np.arange(len(seats)), seats]
            if len(waiting := seating.waiting()):
                returns[waiting] += self.value(seating.batch, waiting)
            rewards.append(returns.reshape(-1, worlds))
        return np.concatenate(rewards)
