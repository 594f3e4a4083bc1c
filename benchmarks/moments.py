"""Decisions from real games, with their hidden cards, for judging what is said about them."""

from collections.abc import Callable

import numpy as np

import agents
import uno_env
from training.evaluation.duplicate import seat_games
from uno_env.core.structs import Array
from uno_env.engine.seating import team_count

MOST_MOVES = 3000


def moments(
    game: uno_env.Game,
    opponent: agents.Agent,
    games: int,
    chances: Callable[[uno_env.View], Array | float],
    seed: int = 0,
) -> uno_env.Batch:
    """Copies of games at decisions of `pretrained`, each of which is taken with its chance. No deal is repeated."""
    numbers = np.arange(games) * team_count(game) + np.arange(games) % team_count(game)
    seating = seat_games(game, [agents.load("pretrained"), opponent], seed, numbers)
    rng, found = np.random.default_rng(seed), []
    for _ in range(MOST_MOVES):
        rows = np.flatnonzero(seating.running & (seating.plan[np.arange(games), seating.player] == 0))
        if len(rows := rows[rng.random(len(rows)) < chances(seating.batch.view(rows))]):
            found.append(seating.batch.copies(rows))
        if not seating.step():
            break
    return found[0].joined(found[1:])
