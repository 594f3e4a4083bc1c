"""The part of resampling that all games share."""

from uno_env.core import chance
from uno_env.core.kernels import driver, kernel
from uno_env.core.loop import Kernel, open_game
from uno_env.core.structs import HISTORY, Array, GameState, Rules

SCRATCH = (8, 128)
"""The shape of the int64 array that a game may work in."""


@kernel
def forget_origin(game: GameState, seed: int, sample: int) -> None:
    """Replace all that tells of the real game's deal, and of its moves, by what the seat to move can see."""
    for place in range(game.history_count, HISTORY):
        game.history[place][:] = 0
    key = chance.mix(seed, game.turn)
    for event in game.history:
        key = chance.mix(key, event[0] << 24 | event[1] << 16 | event[2] << 8 | event[3])
    game.seed, game.deal, game.next_deal = chance.mix(key, sample), 0, 1
    game.stream = chance.deal_key(game, chance.RESAMPLING)
    open_game(game, 0)


@driver
def resample_games(
    games: Array, rules: Rules, rows: Array, seed: int, samples: Array, scratch: Array, resample: Kernel
) -> None:
    """Fill `samples` with equally many for each of the rows. `resample` deals what its mover cannot see."""
    count = len(samples) // len(rows)
    for i in range(len(samples)):
        samples[i] = games[rows[i // count]]
        forget_origin(samples[i], seed, i % count)
        resample(samples[i], rules, scratch)
