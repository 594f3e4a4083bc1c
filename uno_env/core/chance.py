"""Randomness as a pure function of keys (SplitMix64), so that no result depends on the order of work."""

import numpy as np

from uno_env.core.kernels import kernel
from uno_env.core.structs import Array, GameState

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_FIRST = np.uint64(0xBF58476D1CE4E5B9)
_SECOND = np.uint64(0x94D049BB133111EB)

# Salts keep the uses of one seed apart. Rounds count from 0, so these are negative.
DEALER, GAME_ID, RANDOM_MOVES, RESAMPLING = -1, -2, -3, -4


@kernel
def mix(key: int, value: int) -> int:
    """A new key of 63 bits, which looks independent of both arguments."""
    bits = np.uint64(np.int64(key)) + np.uint64(np.int64(value) + 1) * _GOLDEN
    bits = (bits ^ (bits >> np.uint64(30))) * _FIRST
    bits = (bits ^ (bits >> np.uint64(27))) * _SECOND
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(1))  # type: ignore[return-value]


@kernel
def below(key: int, bound: int) -> int:
    """The key as a number in [0, bound). For a bound of 112 the bias is under 1e-14."""
    return ((key >> 10) * bound) >> 53


@kernel
def fraction(key: int) -> float:
    """The key as a number in [0, 1)."""
    return (key >> 10) * 2.0**-53


@kernel
def deal_key(game: GameState, purpose: int) -> int:
    return mix(mix(game.seed, game.deal), purpose)


@kernel
def decision_key(game: GameState, seat: int, seed: int) -> int:
    """The key of a seat's next decision: from the seed, the game's id, the seat and its decisions so far."""
    return mix(mix(mix(seed, game.game_id), seat), game.decisions[seat])


@kernel
def shuffle(game: GameState, cards: Array, count: int) -> None:
    """Shuffle the first `count` cards, and move the game's stream on."""
    key = game.stream
    game.stream = mix(key, 0)
    for last in range(count - 1, 0, -1):
        other = below(mix(key, last), last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@kernel
def roll(game: GameState, bound: int) -> int:
    """A number in [0, bound) from the game's stream."""
    game.stream = mix(game.stream, 0)
    return below(game.stream, bound)


@kernel
def uniform(game: GameState) -> float:
    """A number in [0, 1) from the game's stream."""
    game.stream = mix(game.stream, 0)
    return fraction(game.stream)
