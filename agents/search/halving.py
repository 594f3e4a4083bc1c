"""Successive halving (Karnin et al., 2013) over the moves, with the base's own move as the one to beat."""

import math

import numpy as np

from agents.sampling import COLDEST
from uno_env.core.kernels import entry_point, kernel
from uno_env.core.structs import Array

UNLIKELY = 0.001
"""A move to which the base gives less is not tried."""
IMAGINED_GAIN = 0.3
"""One imagined world with this difference keeps every standard error above 0."""
WORLDS, REWARDS, GAINS, SQUARES = range(4)


class Comparison:
    """Each move against the base's own, in the same worlds. The arrays are (games, A)."""

    def __init__(self, usual: Array, prior: Array, legal: Array) -> None:
        # Where `on_illegal` lets an illegal move through, some legal one is the one to beat.
        usual = np.where(legal[np.arange(len(legal)), usual], usual, legal.argmax(axis=1))
        self.usual, self.prior = usual, np.asarray(prior, np.float32)
        """The base's move in each game, and its probabilities, which are all ones if it has no `assess`."""
        self.alive = legal & ((self.prior >= UNLIKELY) | (np.arange(legal.shape[1]) == self.usual[:, None]))
        """The moves that are still tried."""
        self._sums = np.zeros((*legal.shape, 4))

    def open_moves(self, fewest: int = 2) -> tuple[Array, Array]:
        """The games that have at least so many moves alive, and those moves."""
        found = np.empty((2, self.alive.size), np.int64)
        count = _list_open(self.alive, fewest, found)
        return found[0, :count], found[1, :count]

    def add(self, games: Array, moves: Array, rewards: Array) -> None:
        """`rewards` is (moves, worlds). Each game's moves lie together, and the base's own is among them."""
        _add(self.usual, games, moves, rewards, self._sums)

    def halve(self, caution: float, all_worlds: int) -> None:
        """Keep the base's move, and the better half of those that may yet beat it by `caution` errors."""
        _halve(
            self.usual,
            self._sums,
            caution,
            all_worlds,
            IMAGINED_GAIN,
            np.empty(self.alive.shape[1]),
            self.alive,
        )

    def verdict(self, caution: float, temperature: float) -> tuple[Array, Array]:
        """Each move's probability, and the reward to be expected of that mix.

        A gain of z standard errors multiplies the base's odds by exp((z - caution) / temperature).
        """
        probabilities, values = np.zeros(self.alive.shape), np.zeros(len(self.alive))
        coldest = max(temperature, COLDEST)
        _mix(
            self.usual,
            self.prior,
            self.alive,
            self._sums,
            caution,
            coldest,
            IMAGINED_GAIN,
            probabilities,
            values,
        )
        return probabilities, values


@kernel
def _gain_and_error(sums: Array, imagined: float) -> tuple[float, float]:
    """What a move earns over the base's on average, and the standard error of that."""
    worlds = max(sums[WORLDS], 1)
    gain = sums[GAINS] / worlds
    return gain, math.sqrt(sums[SQUARES] + imagined**2 - worlds * gain**2) / worlds


@entry_point
def _list_open(alive: Array, fewest: int, out: Array) -> int:
    count = 0
    for game in range(len(alive)):
        first = count
        for move in range(alive.shape[1]):
            if alive[game, move]:
                out[0, count], out[1, count] = game, move
                count += 1
        count = count if count - first >= fewest else first
    return count


@entry_point
def _add(usual: Array, games: Array, moves: Array, rewards: Array, sums: Array) -> None:
    of_usual = 0
    for i in range(len(games)):
        while games[of_usual] != games[i] or moves[of_usual] != usual[games[i]]:
            of_usual += 1
        own = sums[games[i], moves[i]]
        for world in range(rewards.shape[1]):
            gain = rewards[i, world] - rewards[of_usual, world]
            own[WORLDS] += 1
            own[REWARDS] += rewards[i, world]
            own[GAINS] += gain
            own[SQUARES] += gain**2


@entry_point
def _halve(
    usual: Array, sums: Array, caution: float, all_worlds: int, imagined: float, bounds: Array, alive: Array
) -> None:
    for game in range(len(alive)):
        tried = 0
        for move in range(len(bounds)):
            bounds[move] = -math.inf
            tried += alive[game, move]
            if alive[game, move] and move != usual[game]:
                gain, error = _gain_and_error(sums[game, move], imagined)
                final_error = error * math.sqrt(sums[game, move, WORLDS] / all_worlds)
                bounds[move] = gain + error if gain + error > caution * final_error else -math.inf
                alive[game, move] = False
        for _ in range(tried // 2):
            best = 0
            for move in range(len(bounds)):
                best = move if bounds[move] > bounds[best] else best
            if bounds[best] > -math.inf:
                alive[game, best], bounds[best] = True, -math.inf


@entry_point
def _mix(
    usual: Array,
    prior: Array,
    alive: Array,
    sums: Array,
    caution: float,
    temperature: float,
    imagined: float,
    out: Array,
    values: Array,
) -> None:
    for game in range(len(alive)):
        greatest, total = -math.inf, 0.0
        for move in range(alive.shape[1]):
            if alive[game, move]:
                gain, error = _gain_and_error(sums[game, move], imagined)
                lead = 0 if move == usual[game] else gain / error - caution
                out[game, move] = math.log(max(prior[game, move], UNLIKELY)) + lead / temperature
                greatest = max(greatest, out[game, move])
        for move in range(alive.shape[1]):
            if alive[game, move]:
                out[game, move] = math.exp(out[game, move] - greatest)
                total += out[game, move]
        for move in range(alive.shape[1]):
            if alive[game, move]:
                out[game, move] /= total
                values[game] += out[game, move] * sums[game, move, REWARDS] / max(sums[game, move, WORLDS], 1)
