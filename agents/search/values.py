"""What moves are worth, by playing them out. Search, advice, reviews and the play page all come here."""

from collections.abc import Callable, Sequence
from itertools import count

import numpy as np

import uno_env
from agents.search.compiled import compiled_players, compiled_values
from agents.search.static_value import has_static_value, static_value
from uno_env import Agent, Batch, Seating, View
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, win_shares

GAMES_AT_ONCE, COMPILED_AT_ONCE = 16_384, 2048
"""The second is for Ctrl-C and the progress bar, which wait for a kernel."""
LONGEST_ROLLOUT = 400
"""In decisions. With a horizon, games that last longer count what they have paid so far."""

Players = Agent | Sequence[Agent]


def move_values(
    worlds: Batch,
    rows: Array,
    moves: Array,
    players: Players,
    *,
    opponent: Agent | None = None,
    horizon: int | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Array:
    """(moves, k): the share of the win that `moves[i]` gets its seat, in each of the worlds `rows[i]`.

    `players` play on: one for all seats, or a list by seat. An `opponent` takes the other teams instead.
    With a `horizon`, a game stops at the seat's first decision after so many. The values are then rewards:
    what the game has paid, and what the seat's player expects of the rest.
    """
    game = worlds.game
    by_seat = players if isinstance(players, Sequence) else [players] * game.players
    agents = list(dict.fromkeys([*by_seat, *filter(None, [opponent])]))
    plans = np.array([[agents.index(agent) for agent in by_seat]] * game.players)
    if opponent:
        plans[~own_seats(game, np.arange(game.players))] = agents.index(opponent)
    compiled = compiled_players(agents, game)
    starts, first_moves, values = rows.ravel(), moves.repeat(rows.shape[1]), np.empty(rows.size, np.float32)
    for start in range(0, rows.size, size := COMPILED_AT_ONCE if compiled else GAMES_AT_ONCE):
        some = slice(start, start + size)
        values[some] = (
            compiled_values(
                worlds, starts[some], first_moves[some], compiled, plans, horizon, LONGEST_ROLLOUT
            )
            if compiled
            else _seated_values(worlds.copies(starts[some]), first_moves[some], agents, plans, horizon)
        )
        progress(min(start + size, rows.size))
    return values.reshape(rows.shape)


def _seated_values(
    batch: Batch, moves: Array, agents: list[Agent], plans: Array, horizon: int | None
) -> Array:
    batch.skip_forced = True
    seating, seats, games = Seating(batch, agents), batch.view().seat, np.arange(len(batch))
    seating.join(plans[seats], moves)
    for decision in count() if horizon is None else range(LONGEST_ROLLOUT + 1):
        if decision == horizon:
            seating.plan[games, seats] = uno_env.CALLER
        if (horizon is not None and decision == LONGEST_ROLLOUT) or not seating.step():
            break
    if horizon is None:
        return win_shares(batch.game, seats, seating.decided_outcome().winners)
    # A value is learnt only at the seat's own decisions, which is where the horizon leaves each game.
    rewards, waiting = seating.returns[games, seats], seating.waiting()
    for place, agent in enumerate(agents):
        if len(rows := waiting[plans.diagonal()[seats[waiting]] == place]):
            if agent.assess:
                rewards[rows] += agent.assess(batch.view(rows))[1]
            elif has_static_value(batch.game):
                rewards[rows] += static_value(batch, rows)
    return rewards


def believed_values(
    judge: Agent,
    view: View,
    games: Array,
    moves: Array,
    worlds: int,
    seed: int,
    *,
    players: Players | None = None,
    opponent: Agent | None = None,
    horizon: int | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Array:
    """`move_values` of `moves[i]` in the view's game `games[i]`.

    All moves of a game meet the same worlds, which the judge deals.
    It also plays them out, unless other `players` are given.
    """
    values, done = np.empty((len(games), worlds), np.float32), 0
    distinct, places = np.unique(games, return_inverse=True)
    for start in range(0, len(distinct), size := max(GAMES_AT_ONCE // worlds, 1)):
        own = np.flatnonzero((start <= places) & (places < start + size))
        dealt = judge.worlds(view.select(distinct[start : start + size]), worlds, seed)
        rows = worlds * (places[own, None] - start) + np.arange(worlds)
        values[own] = move_values(
            dealt,
            rows,
            moves[own],
            players or judge,
            opponent=opponent,
            horizon=horizon,
            progress=lambda more, done=done: progress(done + more),  # type: ignore[misc]
        )
        done += rows.size
    return values
