"""The true best response to an agent, from one walk over the whole tree of a two-seat game.

It works in the sequence form (von Stengel, 1996). A sequence is an information set and a move there, and with
perfect recall it stands for all of that seat's moves so far. The walk keeps numbers for sequences, not nodes.
"""

from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np

import uno_env
from agents.names import load_player
from training.console.progress import Progress
from training.evaluation.questioner import Questioner
from uno_env.core.structs import Array
from uno_env.engine.game_tree import Nodes, estimated_size, every_deal
from uno_env.inputs.checks import InputError, whole_number

MOST_NODES, MOST_INFORMATION_SETS = 300_000_000, 10_000_000
NODES_AT_ONCE = 2048
FEWEST_SAMPLES, MOST_SAMPLES, SAMPLES_IN_ALL = 64, 1024, 2**18
"""By default the nodes share SAMPLES_IN_ALL, so a small game is sampled more finely."""
SEATS = np.arange(2)
"""Also the numbers of their empty sequences."""
WIN, REWARD = range(2)


@dataclass(frozen=True)
class Exact:
    win_rate: float
    """The best response's, as the mean over both seats. A tie counts half."""
    nash_conv: float
    """What both seats would gain by best responses, in the game's reward. It is twice the exploitability."""
    by_seat: tuple[float, float]
    """The best response's win rate in each seat."""
    samples: int | None
    """How often the agent was asked to act in each situation, or None if it has a `policy`."""

    @property
    def exploitability(self) -> float:
        return self.nash_conv / 2

    @property
    def estimated(self) -> bool:
        """The agent was sampled. If it moves by chance, that flatters the response."""
        return self.samples is not None


class Walk:
    def __init__(self, questioner: Questioner, progress: Progress) -> None:
        self.questioner, self._progress, self._done = questioner, progress, 0.0
        self._firsts: dict[int, int] = {}
        """An information set's key -> the first of its sequences."""
        self._found: list[tuple[Array, Array, int]] = []
        """Sets as they were met: each one's first sequence and the one before it, and where the last ends."""
        self._count = len(SEATS)
        self._plan = np.ones(self._count)
        """The chance that the agent makes all of a sequence's moves."""
        self._values = np.zeros((2, self._count))
        """By WIN and REWARD: what a sequence earns against the agent in the games that end after it."""

    def visit(self, nodes: Nodes, chances: Array, sequences: Array, share: float) -> None:
        """`sequences` has each seat's at each node, and `share` is the nodes' part of the whole work."""
        if len(over := np.flatnonzero(nodes.over)):
            self._pay(nodes.results(over), chances[over], sequences.take(over, axis=0))
        if not len(rows := np.flatnonzero(~nodes.over)):
            self._done += share
            self._progress.update(round(self._done * self._progress.total))
            return
        masks, movers = nodes.masks(rows), nodes.player[rows]
        firsts = self._information_sets(nodes, rows, masks, sequences[rows, movers])
        places, actions = np.divmod(np.flatnonzero(masks), masks.shape[1])
        counts = np.bincount(places)
        later = np.arange(len(places)) + (firsts - (counts.cumsum() - counts))[places]
        # A node matters only if the agent can come to it in one seat or the other.
        kept = np.flatnonzero(self._plan[later] + self._plan[sequences[rows, 1 - movers]][places])
        for part in np.array_split(kept, -(-len(kept) // NODES_AT_ONCE)):
            parents = rows[places[part]]
            theirs = sequences.take(parents, axis=0)
            theirs[np.arange(len(part)), nodes.player[parents]] = later[part]
            self.visit(
                nodes.children(parents, actions[part]),
                chances[parents],
                theirs,
                share * len(part) / len(kept),
            )

    def best_values(self) -> Array:
        """By WIN and REWARD, and by seat. A set is always met after the sequence that leads to it."""
        values = self._values.copy()
        for firsts, parents, end in reversed(self._found):
            for row in values:
                np.add.at(row, parents, np.maximum.reduceat(row[:end], firsts))
        return values[:, SEATS]

    def _pay(self, payoffs: tuple[Array, Array], chances: Array, sequences: Array) -> None:
        reached = chances[:, None] * self._plan[sequences[:, ::-1]]
        for values, payoff in zip(self._values, payoffs, strict=True):
            np.add.at(values, sequences.ravel(), (reached * payoff).ravel())

    def _information_sets(self, nodes: Nodes, rows: Array, masks: Array, recalled: Array) -> Array:
        """The first sequence of each node's set. The agent is asked at the new ones that it can come to."""
        keys, examples, inverse = np.unique(nodes.information_keys(rows, recalled), True, True)
        firsts = np.array([self._firsts.get(key, -1) for key in keys.tolist()])
        if len(new := np.flatnonzero(firsts < 0)):
            legal, parents = masks[examples[new]], recalled[examples[new]]
            plans, asked = np.zeros(legal.shape), np.flatnonzero(self._plan[parents])
            if len(asked):
                probabilities = self.questioner.probabilities(nodes, rows[examples[new][asked]])
                plans[asked] = self._plan[parents[asked], None] * probabilities
            counts = legal.sum(axis=1)
            firsts[new] = self._count + counts.cumsum() - counts
            self._add_sequences(plans[legal])
            self._firsts.update(zip(keys[new].tolist(), firsts[new].tolist(), strict=True))
            self._found.append((firsts[new], parents, self._count))
            if len(self._firsts) > MOST_INFORMATION_SETS:
                raise _refusal(nodes.game, f"has more than {MOST_INFORMATION_SETS:,} information sets")
        return firsts[inverse]

    def _add_sequences(self, plans: Array) -> None:
        start, self._count = self._count, self._count + len(plans)
        if self._count > len(self._plan):
            self._plan = np.pad(self._plan, (0, self._count))
            self._values = np.pad(self._values, [(0, 0), (0, self._count)])
        self._plan[start : self._count] = plans


def _refusal(game: uno_env.Game, problem: str) -> InputError:
    return InputError(
        f"{game!r} {problem}, so it cannot be solved exactly.\nThis game can: {game.small_options}"
    )


def solvable_size(game: uno_env.Game, player: uno_env.Agent) -> float:
    """About how many nodes the walk has. A game that it cannot finish is refused."""
    if game.players != len(SEATS):
        raise _refusal(game, "has more than two seats")
    if (deal := game.deal) is None:
        raise _refusal(game, "shuffles during play and need not end")
    player.check(game)
    if (size := estimated_size(game, deal, player.reads_only_observations, MOST_NODES)) > MOST_NODES:
        raise _refusal(game, f"has more than {MOST_NODES:,} positions")
    return size


def exact(
    agent: Any,
    game: str | uno_env.Game | None = None,
    *,
    samples: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Exact:
    """The best response to `agent`, a name or an object, in a small two-seat game.

    Without a `game`, it is the agent's own, or else classic. An agent that has no `policy` is asked to act
    `samples` times in each situation.
    """
    player = load_player(agent, 0)
    game = uno_env.load_game(game or player.game or "classic", **options)
    size, deal = solvable_size(game, player), game.deal
    assert deal
    if samples is None:
        samples = int(np.clip(SAMPLES_IN_ALL / size, FEWEST_SAMPLES, MOST_SAMPLES))
    questioner = Questioner(player, whole_number("samples", samples, 1))
    with Progress(f"Solving {game!r} against {player.name}", round(size), "positions", show=progress) as bar:
        walk, deals = Walk(questioner, bar), every_deal(deal, player.reads_only_observations)
        while some := list(islice(deals, NODES_AT_ONCE)):
            drawn, chances = map(np.array, zip(*some, strict=True))
            walk.visit(Nodes.roots(game, deal, drawn), chances, np.tile(SEATS, (len(some), 1)), chances.sum())
    values = walk.best_values()
    first, second = values[WIN].tolist()
    sampled = None if player.policy else questioner.samples
    return Exact((first + second) / 2, float(values[REWARD].sum()), (first, second), sampled)
