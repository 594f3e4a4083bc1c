"""Ranks a seat's moves, by playing out games that agree with all that it knows."""

from dataclasses import dataclass
from functools import partial

import numpy as np

import agents
import uno_env
from agents.play_outs import even_worlds, play_outs
from agents.search import Search
from agents.search.worlds import picked_worlds
from training.console.progress import Progress
from training.evaluation.duplicate import GAMES_AT_ONCE, decided_outcome, rotations, shares
from training.evaluation.intervals import Tally, standard_error
from uno_env.core.structs import Array

ASSESSED_WORLDS = 64


@dataclass(frozen=True)
class RankedMove:
    move: str
    chance: float
    """Of winning after this move, counted as in a win rate."""
    error: float
    """Its standard error."""
    low: float
    high: float
    """`low` and `high` bound the chance at 95%."""
    behind: float
    """How far the chance lies below the first move's."""
    behind_error: float
    """The standard error of that, taken world by world, as all moves meet the same ones."""
    probability: float
    """How likely the agent itself is to make this move."""


def assessment(agent: agents.Agent, view: uno_env.View) -> tuple[Array, Array | None]:
    """Each move's probability, and the chance of winning if the agent has its own estimate of that."""
    if agent.traits.assess is None:
        return np.eye(view.game.action_count)[agent.act(view)], None
    probabilities, value = agent.traits.assess(view)
    if (agent.traits.game or view.game).options["reward"] != "win":
        return probabilities, None
    loss = 1 / (rotations(view.game) - 1)
    return probabilities, np.clip((value + loss) / (1 + loss), 0, 1)


def judge_of(agent: agents.Agent) -> agents.Agent:
    """Search within search would never end, so a searching agent leaves the play-outs to its base."""
    return judge_of(agent.base) if isinstance(agent, Search) else agent


def win_shares(
    view: uno_env.View,
    actions: Array,
    agent: agents.Agent | list[agents.Agent],
    worlds: int,
    seed: int,
    show: bool = False,
    games: Array | None = None,
) -> Array:
    """(actions, worlds): the seat's share of the win after each, when `agent` plays on, for all or by seat.

    `games` are the actions' places in the view, if that shows several. Agents that are given by seat also
    pick their own hidden hands, in a game that has picks.
    """
    sample = partial(picked_worlds, agent) if isinstance(agent, list) else even_worlds
    games, results = np.zeros(len(actions), np.int64) if games is None else games, []
    with Progress("Playing out", len(actions) * worlds, "games", show=show) as progress:
        for seating, seats in play_outs(
            view,
            games,
            actions,
            agent,
            worlds,
            seed,
            at_once=4 * GAMES_AT_ONCE,
            sample=sample,
            progress=progress.update,
        ):
            outcome = decided_outcome(seating)
            results.append(shares(view.game, seats, outcome.winners).reshape(-1, worlds))
    return np.concatenate(results)


def rank_moves(
    view: uno_env.View, agent: agents.Agent, worlds: int, seed: int, show: bool
) -> list[RankedMove]:
    legal, player = view.legal_moves(), judge_of(agent)
    actions = np.array(list(legal.values()))
    results = win_shares(view, actions, player, worlds, seed, show)
    # The agent is asked in several worlds, since backs that the position leaves open differ between them.
    asked = view.resample(ASSESSED_WORLDS if player is agent else 1, seed).view()
    probabilities = assessment(agent, asked)[0].mean(axis=0)[actions]

    order = np.lexsort((-probabilities, -results.mean(axis=1)))
    ranked = []
    for place in order:
        tally, gaps = Tally(), results[order[0]] - results[place]
        tally.add(results[place])
        errors = standard_error(results[place]), standard_error(gaps)
        numbers = tally.mean, errors[0], *tally.interval(), gaps.mean(), errors[1], probabilities[place]
        ranked.append(RankedMove(list(legal)[place], *map(float, numbers)))
    return ranked
