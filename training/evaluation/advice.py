"""Ranks a seat's moves, by playing out games that agree with all that it knows."""

from dataclasses import dataclass

import numpy as np

import agents
import uno_env
from agents.pretrained import LATEST, Pretrained
from agents.search import without_search
from agents.search.values import believed_values
from training.console.progress import Progress
from training.evaluation.intervals import Tally, standard_error
from uno_env.core.structs import Array
from uno_env.engine.seating import team_count

ASSESSED_WORLDS = 64
CALIBRATED = ("classic", "flip")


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


def policy_of(agent: agents.Agent, view: uno_env.View) -> Array:
    """(games, A): its `policy`, or without that a 1 for the move that it makes."""
    return agent.policy(view) if agent.policy else np.eye(view.game.action_count)[agent.act(view)]


def preferences(agent: agents.Agent, view: uno_env.View) -> Array:
    """(games, A): each move's probability by its `assess`, or else as it plays."""
    return agent.assess(view)[0] if agent.assess else policy_of(agent, view)


def knows_its_chances(agent: agents.Agent, game: uno_env.Game) -> bool:
    """Whether its value is its chance against itself, as `results/calibration.md` has it."""
    is_shipped = isinstance(agent, Pretrained) and agent.version == LATEST and agent.temperature is None
    usual = (uno_env.load_game(name) for name in CALIBRATED)
    return (
        is_shipped
        and game.options["reward"] == "win"
        and any(game.options_of_play == one.options_of_play for one in usual)
    )


def chance_of(game: uno_env.Game, reward: Array) -> Array:
    """The chance of winning that earns this much under `reward: win`."""
    loss = 1 / (team_count(game) - 1)
    return (reward + loss) / (1 + loss)


def own_estimate(agent: agents.Agent, view: uno_env.View) -> Array | None:
    """Its value as a chance of winning against itself, if that can be trusted."""
    if not (agent.assess and knows_its_chances(agent, view.game)):
        return None
    return np.clip(chance_of(view.game, agent.assess(view)[1]), 0, 1)


def rank_moves(
    view: uno_env.View, agent: agents.Agent, worlds: int, seed: int, show: bool
) -> list[RankedMove]:
    legal, player = view.legal_moves(), without_search(agent, view.game)
    actions = np.array(list(legal.values()))
    with Progress("Playing out", len(actions) * worlds, "games", show=show) as bar:
        results = believed_values(
            player, view, np.zeros_like(actions), actions, worlds, seed, progress=bar.update
        )
    results = results.astype(np.float64)
    # The agent is asked in several worlds, since backs that the position leaves open differ between them.
    asked = player.worlds(view, ASSESSED_WORLDS if player is agent else 1, seed).view()
    probabilities = preferences(agent, asked).mean(axis=0)[actions]

    order = np.lexsort((-probabilities, -results.mean(axis=1)))
    ranked = []
    for place in order:
        tally, gaps = Tally(), results[order[0]] - results[place]
        tally.add(results[place])
        errors = standard_error(results[place]), standard_error(gaps)
        numbers = tally.mean, errors[0], *tally.interval(), gaps.mean(), errors[1], probabilities[place]
        ranked.append(RankedMove(list(legal)[place], *map(float, numbers)))
    return ranked
