"""Duplicate deals: one agent against copies of another, with every deal played from every seat."""

from collections.abc import Sequence

import numpy as np

import uno_env
from uno_env.core.structs import Array

GAMES_AT_ONCE = 8192


def rotations(game: uno_env.Game) -> int:
    """How many seats, or teams, compete at the table. Its inverse is the even share."""
    return game.players // 2 if game.teams else game.players


def deals_for(game: uno_env.Game, games: int) -> int:
    return -(-games // rotations(game))


def own_seats(game: uno_env.Game, rotation: Array) -> Array:
    """(games, players) bool: the seat `rotation`, and its partner."""
    return np.arange(game.players) % rotations(game) == rotation[:, None]


def decided_outcome(seating: uno_env.Seating) -> uno_env.Outcome:
    """With winners for the truncated games too. If those were shared, putting off a loss would pay."""
    outcome = seating.outcome()
    outcome.winners[outcome.truncated] = seating.batch.leaders(outcome.truncated)
    return outcome


def shares(game: uno_env.Game, numbers: Array, winners: Array) -> Array:
    """The first agent's share. A win counts 1, and a tie shares it."""
    return (winners & own_seats(game, numbers % rotations(game))).sum(axis=1) / winners.sum(axis=1)


def seat_games(
    game: uno_env.Game,
    agents: Sequence[uno_env.Agent | None],
    seed: int,
    numbers: Array,
    playings: Sequence[int] | None = None,
    keep_moves: bool = False,
) -> uno_env.Seating:
    """Set up the games of these numbers, `agents[0]` against copies of `agents[1]`.

    Game `n` is deal `n // rotations`, with the first agent at seat `n % rotations`. Each pairing of a
    tournament plays the same deals, under `playings` of its own: one for each rotation.
    """
    deal, rotation = np.divmod(numbers, rotations(game))
    batch = uno_env.batch(game, games=len(numbers), seed=seed, autoreset=False, skip_forced=True)
    if keep_moves:
        batch.keep_moves()
    seating = uno_env.Seating(batch, agents)
    plan = np.where(own_seats(game, rotation), 0, 1)
    seating.reset(plan, deals=deal, playings=np.take(playings, rotation) if playings else rotation)
    return seating
