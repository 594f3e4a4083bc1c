"""What an adviser would do in a seat's place, and the seat's chance of winning at its table."""

import time
from typing import Any

import numpy as np

import agents
import uno_env
from agents.search import without_search
from agents.search.values import believed_values
from training.evaluation.advice import knows_its_chances, own_estimate, preferences
from training.evaluation.intervals import Tally
from uno_env.core.structs import Array
from uno_env.games.story import Story, listed

ROUNDS_OF_WORLDS = (256, 256, 512)
SECONDS = 1.5
"""No further round of play-outs starts after this long. Fewer than the first would mislead."""
SLOW_DECISION = 0.02
"""In seconds. `heuristic` stands in for a bot that is slower."""
RARE, ALIKE = 0.005, 0.9


def mix(adviser: agents.Agent, view: uno_env.View) -> Array:
    """(A,): how often it really makes each move."""
    return np.asarray(adviser.policy(view) if adviser.policy else preferences(adviser, view))[0]


def advised_moves(story: Story, state: Any, view: uno_env.View, shares: Array) -> list[dict[str, Any]]:
    """The likeliest first. Those about as likely as that one are `advised`."""
    legal = {
        move: float(shares[action]) for move, action in view.legal_moves().items() if shares[action] >= RARE
    }
    answers, most = story.answers(state, legal), max(legal.values())
    return [
        {"move": move, "label": answers[move].label, "share": share, "advised": share >= ALIKE * most}
        for move, share in sorted(legal.items(), key=lambda one: -one[1])
    ]


def chance_at(seated: list[agents.Agent], view: uno_env.View, action: int) -> dict[str, Any]:
    """After this action, if these agents play on. They must be copies of those in the real game."""
    if (
        all(knows_its_chances(agent, view.game) for agent in seated)
        and (value := own_estimate(seated[0], view)) is not None
    ):
        return {"chance": float(value[0]), "margin": None, "source": "by its own estimate against itself"}
    stand_ins = {agent: _stand_in(agent, view) for agent in set(seated)}
    players, started, tally, played = [stand_ins[agent] for agent in seated], time.monotonic(), Tally(), 0
    judge, games, moves = players[view.seat[0]], np.array([0]), np.array([action])
    for seed, worlds in enumerate(ROUNDS_OF_WORLDS):
        if time.monotonic() - started < SECONDS:
            tally.add(believed_values(judge, view, games, moves, worlds, seed, players=players)[0])
            played += worlds
    source = f"in {played:,} games played out at this table"
    if swapped := [f"{new.name} in place of {old.name}" for old, new in stand_ins.items() if new is not old]:
        source += f", with {listed(sorted(swapped))} for speed"
    low, high = tally.interval()
    return {"chance": tally.mean, "margin": (high - low) / 2, "source": source}


def _stand_in(agent: agents.Agent, view: uno_env.View) -> agents.Agent:
    agent = without_search(agent, view.game)
    # A bot gets a second try, since its first move may have to load something.
    is_fast = agent.version or any(_seconds_to_act(agent, view) < SLOW_DECISION for _ in range(2))
    return agent if is_fast else agents.load("heuristic")


def _seconds_to_act(agent: agents.Agent, view: uno_env.View) -> float:
    started = time.monotonic()
    agent.act(view)
    return time.monotonic() - started
