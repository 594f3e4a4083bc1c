"""Bradley-Terry ratings on the Elo scale, with bootstrap intervals over deals."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit

from uno_env.core.structs import Array

ELO = 400 / math.log(10)
RESAMPLES = 1000
MOST_BLOCKS = 500
"""Beyond this many deals, blocks of them are resampled, which comes to the same and bounds the work."""
IMAGINED_DEALS = 0.25
"""Each pairing starts with this many deals at the even share, so an agent that never wins stays finite."""
SMALL_FIELD = 16
"""Among more agents than this, one's extra deal hardly moves the others, so it alone is fitted again."""
LONGEST_ODDS = 50
"""A pairing that is more one-sided than this tells little of how far apart its agents are."""


class Ratings(NamedTuple):
    elo: Array
    """Their mean over `centre` is 0."""
    low: Array
    high: Array
    clearly_above: Array
    """(agents, agents) bool: the difference of the two ratings is above 0 at 95%."""
    centre: Array
    """(agents,) bool."""


def _fit(design: Any, means: Array, lead: Array | float, start: Array) -> Array:
    """Strengths for each row of `means`, where a pairing's log-odds are `lead + design @ strengths`.

    This is Newton's method on all resamples at once, where scipy would fit one at a time. Adding 1 to the
    curvature pins the strengths' sum, which the games leave open if `design` has every agent.
    """
    agents, strength = design.shape[1], np.broadcast_to(start, (len(means), design.shape[1])).copy()
    if agents <= SMALL_FIELD:
        dense = design.toarray()
        products = (dense[:, :, None] * dense[:, None, :]).reshape(len(dense), -1)
    for _ in range(200):
        chance = expit(lead + strength @ design.T)
        weights, slope = chance * (1 - chance), (means - chance) @ design
        if agents <= SMALL_FIELD:
            curvature = (weights @ products).reshape(-1, agents, agents)
            step = np.linalg.solve(curvature + (agents > 1), slope[..., None])[..., 0]
        else:  # one curvature for all resamples takes more steps, but far cheaper ones
            curvature = (design.T * weights.max(axis=0) @ design).toarray()
            step = np.linalg.solve(curvature + 1, slope.T).T
        largest = np.abs(step).max(axis=1, keepdims=True)
        strength += step / np.maximum(largest, 1)
        if largest.max() < 1e-5:
            break
    return strength


def _centre(pairings: list[tuple[int, int]], means: Array, rotations: int, strength: Array) -> Array:
    """The largest group of agents that contested pairings link, or without any such pairing the whole field.

    How far an agent that never wins lies below the rest is all but unknown. In a mean over everyone, that
    doubt would pass into every rating. Of two groups of one size, the stronger is taken.
    """
    wins, losses = means * (rotations - 1), 1 - means
    contested = (wins * LONGEST_ODDS >= losses) & (losses * LONGEST_ODDS >= wins)
    if not contested.any():
        return np.ones(len(strength), np.bool_)
    links = np.zeros((len(strength), len(strength)), np.bool_)
    links[tuple(np.array(pairings)[contested].T)] = True
    _, groups = connected_components(links, directed=False)
    return groups == np.lexsort((np.bincount(groups, strength), np.bincount(groups)))[-1]


def rate(
    pairings: list[tuple[int, int]], sums: Array, sizes: Array, rotations: int, seed: int = 0
) -> Ratings:
    """`sums` are (pairings, blocks) of scores, and `sizes` count each block's deals.

    The bootstrap is Bayesian: deals get random weights, the same in every pairing. As in a win rate's
    interval, an agent's lower end counts one more deal that it lost, and its upper end one that it won. A
    plain bootstrap is far too sure of itself with few deals, or with no win at all.
    """
    agents, deals = np.max(pairings) + 1, int(sizes.sum())
    roles = np.zeros((len(pairings), agents))
    roles[np.arange(len(pairings))[:, None], pairings] = (1, -1)
    design = csr_array(roles)
    lead = -math.log(rotations - 1)  # a lone i beats k of j with s_i / (s_i + k s_j)

    def steadied(means: Array) -> Array:
        return (means * deals + IMAGINED_DEALS / rotations) / (deals + IMAGINED_DEALS)

    observed = sums.sum(axis=1) / deals
    point = _fit(design, steadied(observed[None]), lead, np.zeros(agents))[0]
    centre = _centre(pairings, observed, rotations, point)
    point -= point[centre].mean()
    rng = np.random.default_rng(seed)
    weights, extra = rng.exponential(size=(RESAMPLES, len(sizes))), rng.exponential(size=(RESAMPLES, 1))
    totals, counts = weights @ sums.T, (weights @ sizes)[:, None]
    resampled = _fit(design, steadied(totals / counts), lead, point)

    def with_extra_deal(agent: int, won: bool, played: Array) -> Array:
        """`played` marks the pairings in which that deal counts."""
        free = np.arange(agents) == agent if agents > SMALL_FIELD else np.ones(agents, np.bool_)
        games = np.flatnonzero(roles[:, free].any(axis=1))
        role, strength = roles[games, agent] * played[games], resampled.copy()
        means = (totals[:, games] + extra * (role == (1 if won else -1))) / (counts + extra * (role != 0))
        held = lead + (strength * ~free) @ design[games].T
        strength[:, free] = _fit(design[games][:, free], steadied(means), held, strength[:, free])
        return strength - strength[:, centre].mean(axis=1, keepdims=True)

    low, high, above = np.empty(agents), np.empty(agents), np.zeros((agents, agents), np.bool_)
    everywhere, within_centre = np.ones(len(pairings), np.bool_), centre[np.array(pairings)].all(axis=1)
    for agent in range(agents):
        # A deal lost to a bot that never wins would widen a rating's interval just because that bot is there.
        played = within_centre if centre[agent] else everywhere
        worst, best = with_extra_deal(agent, False, played), with_extra_deal(agent, True, played)
        low[agent], high[agent] = np.quantile(worst[:, agent], 0.025), np.quantile(best[:, agent], 0.975)
        if not played.all():
            worst = with_extra_deal(agent, False, everywhere)
        above[agent] = np.quantile(worst[:, [agent]] - worst, 0.025, axis=0) > 0
    return Ratings(ELO * point, ELO * np.minimum(low, point), ELO * np.maximum(high, point), above, centre)
