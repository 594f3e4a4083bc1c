"""A static evaluation of a round of UNO, from the open hands. It lets search stop a roll-out early."""

import functools
import math
from typing import NamedTuple

import numpy as np

import uno_env
from uno_env.core.kernels import entry_point, kernel
from uno_env.core.structs import Array
from uno_env.games.uno.cards import DRAW_CARD, FACES, RANK_OF, REVERSE, SKIP, WILD, WILD_DRAW
from uno_env.games.uno.observe import cell
from uno_env.games.uno.options import UnoRules


class Strength(NamedTuple):
    """A seat's log-odds of winning, from a logistic regression on two-seat games of `heuristic-v0`."""

    log_size: float
    wild: float
    wild_draw: float
    draw_card: float
    skip_or_reverse: float
    to_move: float


ONE_SIDED = Strength(-1.32, 0.73, 1.32, 0.45, 0.19, 0.23)
TWO_SIDED = Strength(-0.99, 0.4, 0.68, 0.26, 0.12, 0.2)


@functools.lru_cache(maxsize=64)
def has_static_value(game: uno_env.Game) -> bool:
    return game.family == "uno" and game.options["reward"] == "win" and not game.options["target_score"]


def static_value(batch: uno_env.Batch, rows: Array) -> Array:
    """The reward that the seat to move can expect."""
    values = np.empty(len(rows), np.float32)
    write_static_values(batch.game.rules, batch.full_state(rows), values)
    return values


@entry_point
def write_static_values(tables: Array, full_states: Array, out: Array) -> None:
    rules = tables[0]
    teams = rules.players // 2 if rules.teams else rules.players + 0
    for i in range(len(out)):
        own = total = 0.0
        for row in range(rules.players):
            odds = math.exp(_strength(rules, full_states[i], row))
            own, total = own + odds * (row % teams == 0), total + odds
        out[i] = (own / total * teams - 1) / (teams - 1)


@kernel
def _strength(rules: UnoRules, state: Array, row: int) -> float:
    weights = TWO_SIDED if rules.two_sided else ONE_SIDED
    strength = weights.log_size * math.log(state[rules.at.hand_sizes + row]) + weights.to_move * (row == 0)
    for face in range(FACES):
        copies, rank = state[cell(rules.at.hands, rules.players, row, face)], RANK_OF[face]
        strength += copies * (
            weights.wild * (face == WILD)
            + weights.wild_draw * (face == WILD_DRAW)
            + weights.draw_card * (rank == DRAW_CARD)
            + weights.skip_or_reverse * (rank in (SKIP, REVERSE))
        )
    return strength
