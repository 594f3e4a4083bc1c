"""Python's side of the kernels: arrays to fill, and a record's moves by name."""

from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.games.base import Game

FIRST_ROW = np.zeros(1, np.int64)

# glibc hands freed memory back to the system, so that each step's fresh arrays would fault their pages in
# again, at a third of the step's time. Once it has seen one large block freed, it keeps such blocks.
np.empty(31 * 2**20, np.uint8)


def new_step(game: Game, count: int, observe: bool = True) -> Step:
    seats = (count, game.players)
    return Step(
        np.empty((count, game.layout.size if observe else 0), np.uint8),
        np.empty((count, game.action_count if observe else 0), np.bool_),
        np.empty(count, np.int64),
        np.empty(count, np.int64),
        np.empty(seats, np.float32),
        np.empty(count, np.bool_),
        np.empty(count, np.bool_),
        np.empty(seats, np.bool_),
        np.empty(seats, np.int32),
    )


def observations(game: Game, games: Array, rows: Array, seats: Array) -> Array:
    out = np.empty((len(rows), game.layout.size), np.uint8)
    type(game).observe_games(games, game.rules, rows, seats, out)
    return out


def masks(game: Game, games: Array, rows: Array, seats: Array) -> Array:
    out = np.empty((len(rows), game.action_count), np.bool_)
    loop.write_masks(games, rows, seats, out)
    return out


def legal_actions(record: Any) -> list[int]:
    low, high = record["legal"].tolist()
    legal, actions = low % 2**64 | high << 64, []
    while legal:
        actions.append((legal & -legal).bit_length() - 1)
        legal &= legal - 1
    return actions


def legal_moves(game: Game, record: Any) -> dict[str, int]:
    return {game.move_name(record, action): action for action in legal_actions(record)}
