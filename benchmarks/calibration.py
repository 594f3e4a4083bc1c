"""Whether the chances of winning that are shown come true: `python -m benchmarks.calibration`."""

from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
import torch

import agents
import uno_env
from agents.search.values import believed_values, move_values
from benchmarks.moments import moments
from benchmarks.results import markdown_table, write_page
from training.evaluation.advice import own_estimate
from uno_env.core.structs import Array
from uno_env.engine.seating import own_seats

BANDS, FEWEST, PLAY_OUTS = (0, 0.2, 0.4, 0.6, 0.8, 1.01), 300, 4
# The game, its options, the opponent, the games, and the share of the decisions that is looked at.
ROWS: list[tuple[str, dict[str, Any], str, int, float]] = [
    ("classic", {}, "pretrained", 4000, 0.06),
    ("flip", {}, "pretrained", 3000, 0.012),
    ("classic", {"players": 4}, "pretrained", 4000, 0.1),
    ("casual", {}, "pretrained", 4000, 0.08),
    ("flip", {"players": 4}, "pretrained", 2000, 0.05),
    ("classic", {"seven_zero": True, "max_moves": 600}, "pretrained", 3000, 0.015),
    ("classic", {"players": 4, "teams": True}, "pretrained", 3000, 0.05),
    ("classic", {"target_score": 500}, "pretrained", 3000, 0.005),
    ("your_call", {}, "pretrained", 2000, 0.02),
    ("your_call", {"rounds": 8}, "pretrained", 2000, 0.009),
    ("classic", {}, "heuristic", 4000, 0.05),
    ("classic", {"seven_zero": True}, "heuristic", 3000, 0.03),
    ("your_call", {}, "heuristic", 2000, 0.02),
]


def played_out(real: uno_env.Batch, opponent: agents.Agent) -> tuple[Array, Array]:
    """For each decision of `pretrained`: the real game's outcome, and those of twice PLAY_OUTS worlds."""
    player = agents.load("pretrained")
    view, rows = real.view(), np.arange(len(real))
    moves, imagined = player.act(view), np.empty((len(real), 2, PLAY_OUTS))
    outcome = move_values(real, rows[:, None], moves, player, opponent=opponent)[:, 0]
    for seat in np.unique(view.seat):
        own = own_seats(view.game, np.array([seat]))[0]
        seated, games = [player if is_own else opponent for is_own in own], rows[view.seat == seat]
        for half in range(2):
            imagined[games, half] = believed_values(
                player, view, games, moves[games], PLAY_OUTS, half, players=seated
            )
    return outcome, imagined


def row(name: str, options: dict[str, Any], opponent: str, games: int, share: float) -> list[str]:
    game, other = uno_env.load_game(name, **options), agents.load(opponent)
    real = moments(game, other, games, lambda view: share)
    outcome, imagined = played_out(real, other)
    first, second = imagined.mean(axis=2).T
    # The product of two independent errors leaves out the noise of having few play-outs.
    brier = np.mean((first - outcome) * (second - outcome))
    if (value := own_estimate(other, real.view())) is None:
        banded, shown, source = np.concatenate([first, second]), np.concatenate([second, first]), "play-outs"
        outcome, fewest, ratio = np.tile(outcome, 2), 2 * FEWEST, "–"
    else:
        banded, shown, source, fewest = value, value, "value", FEWEST
        ratio = f"{np.mean((value - outcome) ** 2) / brier:.3f}"
    groups = [(low <= banded) & (banded < high) for low, high in pairwise(BANDS)]
    cells = [
        f"{100 * shown[own].mean():.0f} → {100 * outcome[own].mean():.0f}" if own.sum() >= fewest else "–"
        for own in groups
    ]
    print(game, opponent, cells, ratio, flush=True)
    return [f"`{game!r}`", f"`{opponent}`", source, f"{len(first):,}", *cells, ratio]


if __name__ == "__main__":
    bands = [f"{low:.0%} to {min(high, 1):.0%}" for low, high in pairwise(BANDS)]
    with ProcessPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        rows = list(pool.map(row, *zip(*ROWS, strict=True)))
    write_page(
        "calibration",
        "Estimates and outcomes",
        f"These are the chances that advice and the [play page](../docs/play.md#advice) give, at a sample of the decisions of `pretrained` on the deals of seed 0. A cell has the mean estimate, and then the share of wins that followed, both in percent. A dash has fewer than {FEWEST} decisions, at which a share's standard error is up to 3 points.",
        f"The network's value is shown in two games only, and its bands are those of the value itself. The last column is its Brier score over that of endless play-outs. Elsewhere the chance comes from at least 256 play-outs in believed worlds, whose Brier score is within 1/256 of that by construction. To keep this page affordable, {PLAY_OUTS} play-outs choose a decision's band there, and {PLAY_OUTS} others give its estimate. Under `seven_zero`, games between copies of `pretrained` can last thousands of moves, so that row has a low `max_moves`.",
        markdown_table(["game", "against", "from", "decisions", *bands, "Brier ratio"], rows),
    )
