"""What Python needs to call the kernels: arrays to fill, threads, and a state's moves by name."""

import functools
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np

from uno_env.core import loop
from uno_env.core.loop import Step
from uno_env.core.structs import Array
from uno_env.games.base import Game
from uno_env.inputs.checks import InputError

FIRST_ROW = np.zeros(1, np.int64)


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


def step_all(game: Game, states: Array, task: int, values: Any = 0, skip_forced: bool = False) -> Step:
    """Deal, resume or move in every state of an array. The report lacks the observations."""
    rows, step = np.arange(len(states)), new_step(game, len(states), observe=False)
    values = np.full(len(states), values, np.int64)
    game.entry_points.step_games(states, game.rules, rows, task, values, skip_forced, False, step)
    return step


def leaders(game: Game, states: Array, rows: Array) -> Array:
    seats = np.zeros(len(rows), np.int64)
    if len(rows):
        game.entry_points.write_leaders(states, game.rules, rows, seats)
    return (seats[:, None] >> np.arange(game.players)) & 1 == 1


def observations(game: Game, states: Array, rows: Array, seats: Array) -> Array:
    out = np.empty((len(rows), game.layout.size), np.uint8)
    game.entry_points.observe_games(states, game.rules, rows, seats, out)
    return out


def masks(game: Game, states: Array, rows: Array, seats: Array) -> Array:
    out = np.empty((len(rows), game.action_count), np.bool_)
    loop.write_masks(states, rows, seats, out)
    return out


def decision_keys(states: Array, rows: Array, seats: Array, seed: int) -> Array:
    keys = np.empty(len(rows), np.int64)
    loop.write_decision_keys(states, rows, seats, seed, keys)
    return keys


def legal_actions(state: Any) -> list[int]:
    low, high = state["legal"].tolist()
    legal, actions = low % 2**64 | high << 64, []
    while legal:
        actions.append((legal & -legal).bit_length() - 1)
        legal &= legal - 1
    return actions


def legal_moves(game: Game, state: Any) -> dict[str, int]:
    names = game.namings[game.naming(state)]
    return {names[action]: action for action in legal_actions(state)}


def refusal(game: Game, state: Any, action: int, where: str = "") -> InputError:
    if not 0 <= action < game.action_count:
        return InputError(f"action {action}{where} is outside the action space, 0 to {game.action_count - 1}")
    legal = ", ".join(f"{name} ({number})" for name, number in legal_moves(game, state).items())
    move = game.namings[game.naming(state), action]
    return InputError(
        f"illegal action {action} ({move}) for seat {state['turn']}{where}; legal moves: {legal}"
    )


SMALLEST_SHARE = 64


@functools.cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="uno_env")


def _after_fork() -> None:
    """A forked child has none of its parent's threads, and would wait for them for ever."""
    _pool.cache_clear()
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def share_out(work: Callable[[slice], None], count: int, threads: int) -> None:
    """Call `work` on slices that cover `range(count)`, on up to `threads` threads, this one included.

    Numba's `prange` would change torch's thread count, and kill forked children.
    """
    shares = min(threads, count // SMALLEST_SHARE)
    if shares <= 1:
        return work(slice(0, count))
    own, *others = (slice(*ends) for ends in pairwise(count * i // shares for i in range(shares + 1)))
    pending = [_pool(threads - 1).submit(work, share) for share in others]
    try:
        work(own)
    finally:
        for future in pending:
            future.result()
    return None
