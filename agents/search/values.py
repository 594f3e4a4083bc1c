"""What moves are worth, by playing them out. Search, advice, reviews and the play page all come here."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

import uno_env
from agents.search.worlds import even_worlds
from uno_env import Agent, Seating, View
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, win_shares

GAMES_AT_ONCE = 32_768


def win_share(seating: Seating, seats: Array) -> Array:
    return win_shares(seating.batch.game, seats, seating.decided_outcome().winners)


def move_values(
    view: View,
    games: Array,
    moves: Array,
    players: Agent | Sequence[Agent],
    worlds: int,
    seed: int,
    *,
    opponent: Agent | None = None,
    deal: Callable[[View, int, int], uno_env.Batch] = even_worlds,
    horizon: int | None = None,
    longest: int | None = None,
    payoff: Callable[[Seating, Array], Array] = win_share,
    progress: Callable[[int], None] = lambda done: None,
) -> Array:
    """(moves, worlds): the seat's `payoff` when it makes `moves[i]` in the view's game `games[i]`.

    All moves of one game meet the same worlds, which `deal` samples. `players` play on: one for all seats, or
    a list by seat. An `opponent` takes the other teams' seats instead. After `horizon` decisions a game goes
    on only until the seat's next one, and after `longest` it stops.
    """
    by_seat = players if isinstance(players, Sequence) else [players] * view.game.players
    agents = list(dict.fromkeys([*by_seat, *filter(None, [opponent])]))
    plan, values = np.array([agents.index(agent) for agent in by_seat]), []
    for start in range(0, len(games), size := max(GAMES_AT_ONCE // worlds, 1)):
        some = slice(start, start + size)
        distinct, places = np.unique(games[some], return_inverse=True)
        rows = (worlds * places[:, None] + np.arange(worlds)).ravel()
        seating = Seating(deal(view.select(distinct), worlds, seed).copies(rows), agents)
        seats = view.seat[games[some]].repeat(worlds)
        seated = np.where(own_seats(view.game, seats), plan, agents.index(opponent)) if opponent else plan
        seating.join(seated, moves[some].repeat(worlds))
        for decision in count() if longest is None else range(longest):
            if decision == horizon:
                seating.plan[np.arange(len(seats)), seats] = uno_env.CALLER
            moving = seating.step()
            progress(start * worlds + len(seats) - moving)
            if not moving:
                break
        values.append(payoff(seating, seats).reshape(-1, worlds))
    return np.concatenate(values)
