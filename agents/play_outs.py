"""Plays positions out: the one loop under search and advice."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

import uno_env
from uno_env.core.structs import Array


def play_outs(
    view: uno_env.View,
    games: Array,
    moves: Array,
    agent: uno_env.Agent,
    worlds: int,
    seed: int,
    *,
    at_once: int,
    horizon: int | None = None,
    longest: int | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Iterator[tuple[uno_env.Seating, Array]]:
    """Make `moves[i]` in `worlds` samples of the view's game `games[i]`, and let `agent` play on for all.

    It yields batches of about `at_once` games as they ended, each with the seats that made those moves. After
    `horizon` decisions a game goes on only until that seat's next one, and after `longest` it stops.
    """
    for start in range(0, len(games), size := max(at_once // worlds, 1)):
        part = view.select(games[start : start + size])
        seating = uno_env.Seating(part.resample(worlds, seed, skip_forced=True), [agent])
        seating.join(0, np.repeat(moves[start : start + size], worlds))
        seats = np.repeat(part.seat, worlds)
        for decision in count() if longest is None else range(longest):
            if decision == horizon:
                seating.plan[np.arange(len(seats)), seats] = uno_env.CALLER
            moving = seating.step()
            progress(start * worlds + len(seats) - moving)
            if not moving:
                break
        yield seating, seats
