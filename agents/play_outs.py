"""Plays positions out: the one loop under search and advice."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np

import uno_env
from uno_env.core.structs import Array

Sampler = Callable[[uno_env.View, int, int], uno_env.Batch]


def even_worlds(view: uno_env.View, worlds: int, seed: int) -> uno_env.Batch:
    return view.resample(worlds, seed, skip_forced=True)


def play_outs(
    view: uno_env.View,
    games: Array,
    moves: Array,
    agent: uno_env.Agent | Sequence[uno_env.Agent],
    worlds: int,
    seed: int,
    *,
    at_once: int,
    horizon: int | None = None,
    longest: int | None = None,
    opponent: uno_env.Agent | None = None,
    sample: Sampler = even_worlds,
    progress: Callable[[int], None] = lambda done: None,
) -> Iterator[tuple[uno_env.Seating, Array]]:
    """Make `moves[i]` in `worlds` samples of the view's game `games[i]`, and let `agent` play on.

    It plays for all seats, unless there is an `opponent` for the other teams, or it is a list by seat.

    It yields batches of about `at_once` games as they ended, each with the seats that made those moves. After
    `horizon` decisions a game goes on only until that seat's next one, and after `longest` it stops.
    """
    players = view.game.players
    teams = players // 2 if view.game.teams else players
    by_seat = agent if isinstance(agent, Sequence) else [agent] * players
    distinct_agents = list({id(one): one for one in (*by_seat, *filter(None, [opponent]))}.values())
    plan = np.array([distinct_agents.index(one) for one in by_seat])
    for start in range(0, len(games), size := max(at_once // worlds, 1)):
        distinct, places = np.unique(games[start : start + size], return_inverse=True)
        rows = (worlds * places[:, None] + np.arange(worlds)).ravel()
        batch = sample(view.select(distinct), worlds, seed).copies(rows)
        seating = uno_env.Seating(batch, distinct_agents)
        seats = np.repeat(view.seat[distinct[places]], worlds)
        opposed = (np.arange(players) - seats[:, None]) % teams != 0
        seating.join(
            np.where(opposed, distinct_agents.index(opponent), plan) if opponent else plan,
            np.repeat(moves[start : start + size], worlds),
        )
        for decision in count() if longest is None else range(longest):
            if decision == horizon:
                seating.plan[np.arange(len(seats)), seats] = uno_env.CALLER
            moving = seating.step()
            progress(start * worlds + len(seats) - moving)
            if not moving:
                break
        yield seating, seats
