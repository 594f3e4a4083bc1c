"""An agent's costliest decisions in a file of records, and its losses by kind of move."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import uno_env
from training.evaluation.intervals import standard_error
from training.evaluation.mistakes import Judge, Losses
from uno_env.core.structs import Array
from uno_env.engine.transcript import ILLEGAL
from uno_env.replays.records import decisions

CANDIDATES, CLOSER_LOOK, LAST_LOOK = 5, 8, 64
"""This many times the decisions shown get so many times the worlds, and those shown so many."""
RECENT_EVENTS = 6


@dataclass(frozen=True)
class Decision:
    record: int
    """Its game's place in the file, from 0."""
    move_number: int
    """How many moves came before it."""
    seat: int
    table: str
    """What the seat saw."""
    move: str
    better: str
    loss: float
    """The chance of winning that `better` would have added, measured on fresh worlds."""
    error: float
    """Its standard error."""


@dataclass(frozen=True)
class Kind:
    decisions: int
    loss: float
    """The sum over a game, on average."""
    error: float


class Review(list[Decision]):
    """The costliest decisions first."""

    by_kind: dict[str, Kind]
    """For each kind of move that the agent made, the costliest first."""
    games: int
    """How many were looked at."""


class Choice(NamedTuple):
    record: int
    move_number: int
    view: uno_env.View
    action: int


def choices_in(place: int, record: Mapping[str, Any], label: str | None) -> Iterator[Choice]:
    """Neither forced moves nor a fallback's are the agent's."""
    for count, (env, action) in enumerate(decisions(record)):
        if action is None or record["moves"][count] == ILLEGAL or count in (record.get("fallbacks") or []):
            continue
        view = env.view()
        seated = dict(enumerate(record.get("agents") or [])).get(int(view.seat[0]))
        if view.action_mask.sum() > 1 and label in (None, seated):
            yield Choice(place, count, view.select([0]), action)


def review_of(choices: list[Choice], judge: Judge, shown: int, worlds: int, seed: int) -> Review:
    view = choices[0].view.joined(choice.view for choice in choices[1:])
    taken = np.array([choice.action for choice in choices])
    screened = judge.screen(view, taken, worlds, 3 * seed)
    places, review = _worst(screened, taken, CANDIDATES * shown), Review()
    review.by_kind, review.games = _by_kind(choices, screened), len({choice.record for choice in choices})
    if len(places):
        closer = judge.screen(view.select(places), taken[places], CLOSER_LOOK * worlds, 3 * seed + 1)
        kept = _worst(closer, taken[places], shown)
        places, better = places[kept], closer.better[kept]
    if len(places):
        fresh = judge.compare(view.select(places), taken[places], better, LAST_LOOK * worlds, 3 * seed + 2)
        found = map(_decision, (choices[place] for place in places), better.tolist(), fresh.gains)
        review += sorted(found, key=lambda decision: -decision.loss)
    return review


def _worst(losses: Losses, taken: Array, count: int) -> Array:
    order = np.argsort(-losses.loss, kind="stable")
    return order[(losses.better != taken)[order]][:count]


def _name(view: uno_env.View, action: int) -> str:
    return next(name for name, its in view.legal_moves().items() if its == action)


def _decision(choice: Choice, better: int, gains: Array) -> Decision:
    view, loss, error = choice.view, float(gains.mean()), standard_error(gains)
    names, table = (_name(view, choice.action), _name(view, better)), view.table().situation(RECENT_EVENTS)
    return Decision(choice.record, choice.move_number, int(view.seat[0]), table, *names, loss, error)


def _by_kind(choices: list[Choice], losses: Losses) -> dict[str, Kind]:
    """The error covers the choice of games, and that of worlds, which equal situations share."""
    _, games = np.unique([choice.record for choice in choices], return_inverse=True)
    places, kinds = defaultdict(list), {}
    for place, choice in enumerate(choices):
        places[choice.view.game.kind_of_move(_name(choice.view, choice.action))].append(place)
    for kind, own in places.items():
        sums = np.bincount(games[own], losses.loss[own], games.max() + 1)
        by_world = losses.gains[own].sum(axis=0) / len(sums)
        error = math.hypot(standard_error(sums), standard_error(by_world))
        kinds[kind] = Kind(len(own), float(sums.mean()), error)
    return dict(sorted(kinds.items(), key=lambda one: -one[1].loss))
