"""Ways to sample the hidden cards: evenly, or as the other seats' play and picks make them likely."""

from collections.abc import Sequence

import numpy as np

import uno_env
from uno_env import Agent
from uno_env.core.structs import Array

CANDIDATES = 4
"""For each world that is kept."""
DOUBT = 0.1
"""The others may not play as the model does, so no move counts as less likely than this."""
RESOLUTION = 2**20


def even_worlds(view: uno_env.View, worlds: int, seed: int) -> uno_env.Batch:
    return view.resample(worlds, seed, skip_forced=True)


def likely_worlds(model: Agent, recall: int, view: uno_env.View, worlds: int, seed: int) -> uno_env.Batch:
    """Like `view.resample`, with candidates kept in proportion to their likelihoods, by systematic draws."""
    candidates = even_worlds(view, CANDIDATES * worlds, seed)
    weights = likelihoods(candidates, model, recall).reshape(len(view), -1)
    # Whole numbers, so that no game's worlds depend on the games beside it.
    whole = np.ceil(RESOLUTION * weights / weights.max(axis=1, keepdims=True)).astype(np.int64)
    totals = whole.sum(axis=1, keepdims=True)
    marks = totals.cumsum(axis=0) - totals + totals * (2 * np.arange(worlds) + 1) // (2 * worlds)
    return candidates.copies(np.searchsorted(whole.cumsum(), marks.ravel(), side="right"))


def picked_worlds(players: Sequence[Agent], view: uno_env.View, worlds: int, seed: int) -> uno_env.Batch:
    """Like `view.resample`, but where seats pick their hands, `players` pick the hidden cards."""
    batch, options, rng = (
        even_worlds(view, worlds, seed),
        view.game.checked_options,
        np.random.default_rng(seed),
    )
    if (picking := view.game.picking) is None:
        return batch
    positions, own = [batch.position(row) for row in range(len(batch))], np.repeat(view.seat, worlds)
    for seat, agent in enumerate(players):
        left = np.array([picking.picks_left(options, position, seat) for position in positions]) * (
            own != seat
        )
        if not len(rows := np.flatnonzero(left)):
            continue
        again = uno_env.batch(view.game, len(rows), seed=seed, autoreset=False)
        again.reset(positions=[picking.back_to_picks(options, positions[row], seat) for row in rows])
        for made in range(left.max()):
            going = np.flatnonzero(left[rows] > made)
            again.step(agent.act(again.view(going)), going, observe=False)
        for place, row in enumerate(rows):
            picking.take_hand(positions[row], seat, again.position(place), rng)
    batch = uno_env.batch(view.game, len(batch), seed=seed, autoreset=False)
    batch.reset(positions=positions)
    batch.skip_forced = True  # not before, since the seat's own move may be forced
    return batch


def likelihoods(worlds: uno_env.Batch, model: Agent, recall: int) -> Array:
    """How likely `model` was to make the other seats' last `recall` moves, in each world."""
    rows, weights = np.arange(len(worlds)), np.ones(len(worlds))
    past, seats, assess = worlds.copies(rows), worlds.view().seat, model.assess
    for _ in range(recall):
        made = past.rewind(rows, seats[rows])
        rows, made = rows[made >= 0], made[made >= 0]
        if not len(rows):
            break
        masks = past.view(rows).action_mask
        chances = masks[np.arange(len(rows)), made].astype(np.float64)
        if len(chosen := np.flatnonzero(chances * masks.sum(axis=1) > 1)):
            view = past.view(rows[chosen])
            chances[chosen] = (
                assess(view)[0][np.arange(len(view)), made[chosen]]
                if assess
                else model.act(view) == made[chosen]
            )
        weights[rows] *= DOUBT + (1 - DOUBT) * chances
    return weights
