"""Whether estimated chances of winning come true: `python -m benchmarks.calibration`."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import pairwise

import numpy as np
import torch

import agents
import uno_env
from agents.search.values import move_values
from agents.search.worlds import picked_worlds
from benchmarks.results import markdown_table, write_page
from training.evaluation.advice import own_estimate
from training.evaluation.duplicate import shares
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats, team_count

GAMES, SEED, BANDS, FEWEST = 6000, 5, (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8), 300
ITSELF = [(name, players) for players in (2, 4) for name in ("classic", "flip", "your_call")]
OTHERS = [(name, 2) for name in ("classic", "flip", "your_call")]
PLAYED_OUT = 0.1
"""The share of the later decisions from which a game is played out."""


def estimates(game: uno_env.Game, opponent: str | None) -> tuple[Array, Array, Array, Array]:
    """For decisions of `pretrained`: its value, the estimate, the outcome, and whether it was a seat's first.

    Against itself the estimate is that value, and against an `opponent` it is one play-out at this table.
    """
    player, other, rng = (
        agents.load("pretrained"),
        agents.load(opponent or "pretrained"),
        np.random.default_rng(0),
    )
    seating = uno_env.Seating(
        uno_env.batch(game, GAMES, seed=SEED, autoreset=False, skip_forced=True), [other]
    )
    own = own_seats(game, np.arange(GAMES) % team_count(game))
    seating.reset(np.where(own | (opponent is None), uno_env.CALLER, 0))
    noted, views, taken = [], [], []
    while seating.running.any():
        view = seating.batch.view(rows := seating.waiting())
        actions = player.act(view) if len(rows) else None
        if len(
            kept := np.flatnonzero(view.first | (rng.random(len(rows)) < (PLAYED_OUT if opponent else 1)))
        ):
            some = view.select(kept)
            noted.append((own_estimate(player, some), rows[kept], some.seat, some.first))
            if opponent and actions is not None:
                views.append(some.joined([]))
                taken.append(actions[kept])
        seating.step(actions)
    value, rows, seats, first = map(np.concatenate, zip(*noted, strict=True))
    estimate, outcome = value.copy(), shares(game, seats, seating.decided_outcome().winners[rows])
    for seat in range(game.players if opponent else 0):
        view, places = views[0].joined(views[1:]), np.flatnonzero(seats == seat)
        seated = [player if one == seat else other for one in range(game.players)]
        moves, deal = np.concatenate(taken)[places], partial(picked_worlds, seated)
        estimate[places] = move_values(view, places, moves, seated, 1, 0, deal=deal)[:, 0]
    return value, estimate, outcome, first


def row(name: str, players: int, opponent: str | None = None) -> list[str]:
    torch.set_num_threads(1)
    value, estimate, outcome, first = estimates(uno_env.load_game(name, players=players), opponent)
    groups = [first, *((low <= value) & (value < high) for low, high in pairwise(BANDS))]
    cells = [
        f"{100 * estimate[own].mean():.0f} → {100 * outcome[own].mean():.0f}" if own.sum() >= FEWEST else "–"
        for own in groups
    ]
    return [f"`{name}`", str(players), *cells]


if __name__ == "__main__":
    columns = ["game", "seats", "first move", *(f"{low:.0%} to {high:.0%}" for low, high in pairwise(BANDS))]
    with ProcessPoolExecutor(2) as pool:
        itself = [pool.submit(row, *table) for table in ITSELF]
        others = [pool.submit(row, *table, "heuristic") for table in OTHERS]
        write_page(
            "calibration",
            "Estimates and outcomes",
            f"Each row is {GAMES:,} games on fresh deals. Decisions are grouped by the value that `pretrained-v1` gives them. A cell has the mean estimate, and then the share of wins that followed, both in percent; a dash has fewer than {FEWEST} decisions.",
            "## Its value, against itself",
            markdown_table(columns, [one.result() for one in itself]),
            "## Play-outs, against `heuristic`",
            "This is the chance that the [play page](../docs/play.md#advice) gives against any other opponent.",
            markdown_table(columns, [one.result() for one in others]),
        )
