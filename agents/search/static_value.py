"""A static evaluation of a round of UNO, from the open hands. It lets search stop a roll-out early."""

from typing import NamedTuple

import numpy as np

import uno_env
from agents.sampling import normalised
from uno_env.core.structs import Array
from uno_env.engine.seating import team_count
from uno_env.games.uno.cards import DRAW_CARD, REVERSE, SKIP


class Strength(NamedTuple):
    """A seat's log-odds of winning, from a logistic regression on two-seat games of `heuristic-v0`."""

    log_size: float
    wild: float
    wild_draw: float
    draw_card: float
    skip_or_reverse: float
    to_move: float


ONE_SIDED, TWO_SIDED = (
    Strength(-1.32, 0.73, 1.32, 0.45, 0.19, 0.23),
    Strength(-0.99, 0.4, 0.68, 0.26, 0.12, 0.2),
)


def has_static_value(game: uno_env.Game) -> bool:
    return game.family == "uno" and game.options["reward"] == "win" and not game.options["target_score"]


def static_value(batch: uno_env.Batch, rows: Array) -> Array:
    """The reward that the seat to move can expect."""
    game, state = batch.game, batch.full_state(rows)
    weights, layout = TWO_SIDED if "dark" in game.layout else ONE_SIDED, game.state_layout
    ranks, wilds = layout["hands"].read(state), layout["hands_wilds"].read(state)
    strengths = (
        weights.log_size * np.log(layout["hand_sizes"].read(state), dtype=np.float64)
        + weights.wild * wilds[..., 0]
        + weights.wild_draw * wilds[..., 1]
        + weights.draw_card * ranks[..., DRAW_CARD].sum(axis=2)
        + weights.skip_or_reverse * (ranks[..., SKIP] + ranks[..., REVERSE]).sum(axis=2)
    )
    strengths[:, 0] += weights.to_move
    teams = team_count(game)
    chance = normalised(np.exp(strengths))[:, ::teams].sum(axis=1)
    return (chance * teams - 1) / (teams - 1)
