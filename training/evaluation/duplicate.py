"""Duplicate deals: one side against copies of another, with every deal played from every seat."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

import uno_env
from uno_env.core.records import Array

GAMES_AT_ONCE = 4096


class Results(NamedTuple):
    """A row a game. The games of one deal stand together."""

    deal: Array
    rotation: Array
    """Also the first agent's seat (its lower one, in teams)."""
    share: Array
    """The first agent's share of the win."""
    truncated: Array
    winners: Array
    scores: Array


def rotations(game: uno_env.Game) -> int:
    """How many different seatings one side has. Its inverse is the even share."""
    return game.players // 2 if game.teams else game.players


def deals_for(game: uno_env.Game, games: int) -> int:
    return -(-games // rotations(game))


def own_seats(game: uno_env.Game, rotation: Array) -> Array:
    """(games, players) bool: the seats of the side that sits at `rotation`."""
    return np.arange(game.players) % rotations(game) == rotation[:, None]


def shares(winners: Array, truncated: Array, own: Array) -> Array:
    """A win counts 1, a tie shares it, and a truncated game is shared by all."""
    sharing = winners | truncated[:, None]
    return (sharing & own).sum(axis=1) / sharing.sum(axis=1)


def play_deals(
    game: uno_env.Game,
    agents: Sequence[uno_env.Agent],
    seed: int,
    deals: range,
    play: Callable[[uno_env.Seating], None] = uno_env.Seating.play,
) -> Results:
    """Play these deals out, `agents[0]` against copies of `agents[1]`."""
    deal, rotation = np.divmod(
        np.arange(deals.start * rotations(game), deals.stop * rotations(game)), rotations(game)
    )
    batch = uno_env.batch(game, games=len(deal), seed=seed, autoreset=False, skip_forced=True)
    seating, own = uno_env.Seating(batch, agents), own_seats(game, rotation)
    seating.reset(np.where(own, 0, 1), deals=deal, playings=rotation)
    play(seating)
    outcome = seating.outcome()
    share = shares(outcome.winners, outcome.truncated, own)
    return Results(deal, rotation, share, outcome.truncated, outcome.winners, outcome.scores)
