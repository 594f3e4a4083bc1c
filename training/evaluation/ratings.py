"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals over deals."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from uno_env.core.structs import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
MOST_BLOCKS = 500
"""Beyond this many deals, blocks of them are resampled, which comes to the same and bounds the work."""
IMAGINED_DEALS = 0.25
"""Each pairing starts with this many deals at the even share, so an agent that never wins stays finite."""


class Ratings(NamedTuple):
    elo: Array
    """Their mean is 0."""
    low: Array
    high: Array
    clearly_above: Array
    """(agents, agents) bool: the difference of the two ratings is above 0 at 95%."""


def _fit(design: Array, means: Array, deals: int, rotations: int, start: Array) -> Array:
    """Strengths for each row of `means`: a lone `i` beats `k` copies of `j` with s_i / (s_i + k s_j).

    This is Newton's method on all resamples at once, where scipy would fit one at a time.
    """
    means = (means * deals + IMAGINED_DEALS / rotations) / (deals + IMAGINED_DEALS)
    agents = design.shape[1]
    pairs = (design[:, :, None] * design[:, None, :]).reshape(len(design), -1) if agents <= 40 else None
    strength = np.tile(start, (len(means), 1))
    for _ in range(200):
        chance = expit(strength @ design.T - math.log(rotations - 1))
        weights = chance * (1 - chance)
        if pairs is None:  # with so many agents, one curvature for all resamples is much cheaper
            curvature = design.T @ (design * weights.max(axis=0)[:, None])
            step = np.linalg.solve(curvature + 1, ((means - chance) @ design).T).T
        else:
            curvature = (weights @ pairs).reshape(-1, agents, agents)
            step = np.linalg.solve(curvature + 1, ((means - chance) @ design)[..., None])[..., 0]
        largest = np.abs(step).max(axis=1, keepdims=True)
        strength += step / np.maximum(largest, 1)
        if largest.max() < 1e-5:
            break
    return strength - strength.mean(axis=1, keepdims=True)


def rate(
    pairings: list[tuple[int, int]], sums: Array, sizes: Array, rotations: int, seed: int = 0
) -> Ratings:
    """`sums` are (pairings, blocks) of scores, and `sizes` count each block's deals.

    The bootstrap is Bayesian: deals get random weights, the same in every pairing. As in a win rate's
    interval, an agent's lower end counts one more deal that it lost, and its upper end one that it won. A
    plain bootstrap is far too sure of itself with few deals, or with no win at all.
    """
    agents, deals = np.max(pairings) + 1, int(sizes.sum())
    design = np.zeros((len(pairings), agents))
    design[np.arange(len(pairings))[:, None], pairings] = (1, -1)
    point = _fit(design, sums.sum(axis=1)[None] / deals, deals, rotations, np.zeros(agents))[0]

    rng = np.random.default_rng(seed)
    weights, extra = rng.exponential(size=(RESAMPLES, len(sizes))), rng.exponential(size=(RESAMPLES, 1))
    totals, counts = weights @ sums.T, (weights @ sizes)[:, None]
    low, high, above = np.empty(agents), np.empty(agents), np.zeros((agents, agents), np.bool_)
    for agent, role in enumerate(design.T):
        worst, best = (
            _fit(
                design,
                (totals + extra * (role == wins)) / (counts + extra * (role != 0)),
                deals,
                rotations,
                point,
            )
            for wins in (-1, 1)
        )
        low[agent], high[agent] = np.quantile(worst[:, agent], 0.025), np.quantile(best[:, agent], 0.975)
        above[agent] = np.quantile(worst[:, [agent]] - worst, 0.025, axis=0) > 0
    return Ratings(ELO * point, ELO * np.minimum(low, point), ELO * np.maximum(high, point), above)
