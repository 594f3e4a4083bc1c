"""An agent's costliest decisions in a file of records, and its losses by kind of move.

No loss is measured on the worlds that chose the better move. Noise can therefore take an estimate below 0,
which no true loss is, so a sum stops at 0.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import agents
import uno_env
from agents.pretrained import LATEST, Pretrained
from agents.search.static_value import has_static_value
from agents.search.values import believed_values
from training.console.progress import Progress
from training.evaluation.advice import chance_of, preferences
from training.evaluation.intervals import standard_error
from uno_env.core.structs import Array
from uno_env.engine.transcript import ILLEGAL
from uno_env.replays.records import decisions

CANDIDATES, CLOSER_LOOK, LAST_LOOK = 5, 8, 64
"""This many times the decisions shown get so many times the worlds, and those shown so many."""
STAGES = "Playing out every move", "Looking closer at the costliest", "Measuring those that remain"
RECENT_EVENTS = 6
HORIZON = 8


@dataclass(frozen=True)
class Mistake:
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
    """The sum over a game, on average. It is never below 0."""
    error: float


class Review(list[Mistake]):
    """The costliest decisions first."""

    loss: float
    """The chance of winning that is lost for each decision, on average. It is never below 0."""
    error: float
    """Its standard error."""
    by_kind: dict[str, Kind]
    """For each kind of move that the agent made, the costliest first."""
    decisions: int
    games: int
    """How many were looked at."""


class MoveMade(NamedTuple):
    """An unforced move in a record."""

    record: int
    move_number: int
    view: uno_env.View
    action: int


class Losses(NamedTuple):
    """For each game of a view."""

    better: Array
    """The action that looked best."""
    gains: Array
    """(games, worlds): what that won over the action taken."""

    @property
    def loss(self) -> Array:
        return self.gains.mean(axis=1)


def horizon_of(judge: agents.Agent, game: uno_env.Game) -> int | None:
    """Within one round, the shipped networks' value compares moves with far less noise than play-outs."""
    is_shipped = isinstance(judge, Pretrained) and judge.version == LATEST
    return HORIZON if is_shipped and has_static_value(game) else None


def losses_of(
    judge: agents.Agent,
    view: uno_env.View,
    taken: Array,
    worlds: int,
    seed: int,
    horizon: int | None = None,
    title: str = "",
) -> Losses:
    """All legal moves are played out. Each half of the worlds picks one, and the other half measures it."""
    games, actions = np.nonzero(view.action_mask)
    values = chances_after(judge, view, games, actions, worlds, seed, horizon, title)
    is_taken = actions == taken[games]
    gains = values - values[is_taken][games]
    is_judges = actions == preferences(judge, view).argmax(axis=1)[games]

    def best(some: Array) -> Array:
        """Each game's row. Another move than the judge's own must beat that by a standard error."""
        over_judges = some - some[is_judges][games]
        bound = over_judges.mean(axis=1) - over_judges.std(axis=1) / some.shape[1] ** 0.5
        order = np.lexsort((~is_taken, -bound, games))
        return order[np.searchsorted(games, np.arange(len(view)))]

    first, second = np.array_split(gains, 2, axis=1)
    return Losses(actions[best(gains)], np.concatenate([first[best(second)], second[best(first)]], axis=1))


def chances_after(
    judge: agents.Agent,
    view: uno_env.View,
    games: Array,
    actions: Array,
    worlds: int,
    seed: int,
    horizon: int | None,
    title: str = "",
) -> Array:
    """(moves, worlds): the chance of winning. Progress is shown if it has a title."""
    with Progress(title, len(actions) * worlds, "games", show=bool(title)) as bar:
        values = believed_values(
            judge, view, games, actions, worlds, seed, horizon=horizon, progress=bar.update
        )
    return (values if horizon is None else chance_of(view.game, values)).astype(np.float64)


def moves_made(place: int, record: Mapping[str, Any], label: str | None) -> Iterator[MoveMade]:
    """Neither forced moves nor a fallback's are the agent's."""
    for count, (env, action) in enumerate(decisions(record)):
        if action is None or record["moves"][count] == ILLEGAL or count in (record.get("fallbacks") or []):
            continue
        view = env.view()
        seated = dict(enumerate(record.get("agents") or [])).get(int(view.seat[0]))
        if view.action_mask.sum() > 1 and label in (None, seated):
            yield MoveMade(place, count, view.select([0]), action)


def review_of(
    made: list[MoveMade], judge: agents.Agent, shown: int, worlds: int, seed: int, show: bool
) -> Review:
    view = made[0].view.joined(one.view for one in made[1:])
    taken = np.array([one.action for one in made])
    horizon = horizon_of(judge, view.game)
    first, second, last = STAGES if show else ("", "", "")
    screened = losses_of(judge, view, taken, worlds, 3 * seed, horizon, first)
    places, review = _worst(screened, taken, CANDIDATES * shown), Review()
    _, games = np.unique([one.record for one in made], return_inverse=True)
    review.by_kind = _by_kind(made, games, screened)
    review.decisions = len(made)
    review.games = int(games.max()) + 1
    review.loss, review.error = _for_each_decision(games, screened)
    if len(places):
        closer = losses_of(
            judge, view.select(places), taken[places], CLOSER_LOOK * worlds, 3 * seed + 1, horizon, second
        )
        kept = _worst(closer, taken[places], shown)
        places, better = places[kept], closer.better[kept]
    if len(places):
        pairs = np.column_stack([better, taken[places]]).ravel()
        fresh = chances_after(
            judge, view, places.repeat(2), pairs, LAST_LOOK * worlds, 3 * seed + 2, None, last
        )
        found = map(_mistake, (made[place] for place in places), better.tolist(), fresh[::2] - fresh[1::2])
        review += sorted(
            (mistake for mistake in found if mistake.loss > 0), key=lambda mistake: -mistake.loss
        )
    return review


def _worst(losses: Losses, taken: Array, count: int) -> Array:
    order = np.argsort(-losses.loss, kind="stable")
    return order[(losses.better != taken)[order]][:count]


def _mistake(one: MoveMade, better: int, gains: Array) -> Mistake:
    view, loss, error = one.view, float(gains.mean()), standard_error(gains)
    names, table = view.move_names(), view.table().situation(RECENT_EVENTS)
    return Mistake(
        one.record, one.move_number, int(view.seat[0]), table, names[one.action], names[better], loss, error
    )


def _for_each_decision(games: Array, losses: Losses) -> tuple[float, float]:
    """The mean loss, and its standard error as a ratio of the games' sums to their lengths."""
    sums, lengths = np.bincount(games, losses.loss), np.bincount(games)
    mean = sums.sum() / lengths.sum()
    over_games = standard_error(sums - mean * lengths) / lengths.mean()
    return max(float(mean), 0), math.hypot(over_games, standard_error(losses.gains.mean(axis=0)))


def _by_kind(made: list[MoveMade], games: Array, losses: Losses) -> dict[str, Kind]:
    """The error covers the choice of games, and that of worlds, which equal situations share."""
    places, kinds = defaultdict(list), {}
    for place, one in enumerate(made):
        places[one.view.game.kind_of_move(one.view.move_names()[one.action])].append(place)
    for kind, own in places.items():
        sums = np.bincount(games[own], losses.loss[own], games.max() + 1)
        by_world = losses.gains[own].sum(axis=0) / len(sums)
        error = math.hypot(standard_error(sums), standard_error(by_world))
        kinds[kind] = Kind(len(own), max(float(sums.mean()), 0), error)
    return dict(sorted(kinds.items(), key=lambda kind: -kind[1].loss))
