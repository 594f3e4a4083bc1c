"""Duplicate deals: one agent against copies of another, with every deal played from every seat."""

from collections.abc import Sequence

import numpy as np

import uno_env
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, team_count, win_shares

GAMES_AT_ONCE = 8192


def deals_for(game: uno_env.Game, games: int) -> int:
    return -(-games // team_count(game))


def shares(game: uno_env.Game, numbers: Array, winners: Array) -> Array:
    """The first agent's share of the win, in the games of these numbers."""
    return win_shares(game, numbers % team_count(game), winners)


def seat_games(
    game: uno_env.Game,
    agents: Sequence[uno_env.Agent | None],
    seed: int,
    numbers: Array,
    playings: Sequence[int] | None = None,
    keep_moves: bool = False,
    threads: int = 1,
) -> uno_env.Seating:
    """Set up the games of these numbers, `agents[0]` against copies of `agents[1]`.

    A deal has a rotation for each team. Game `n` is deal `n // rotations`, with the first agent at seat
    `n % rotations`. Each pairing of a tournament plays the same deals, under `playings` of its own: one for
    each rotation.
    """
    deal, rotation = np.divmod(numbers, team_count(game))
    batch = uno_env.batch(
        game, games=len(numbers), seed=seed, threads=threads, autoreset=False, skip_forced=True
    )
    if keep_moves:
        batch.keep_moves()
    seating = uno_env.Seating(batch, agents)
    plan = np.where(own_seats(game, rotation), 0, 1)
    seating.reset(plan, deals=deal, playings=np.take(playings, rotation) if playings else rotation)
    return seating
