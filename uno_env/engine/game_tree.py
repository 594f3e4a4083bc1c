"""A game's tree, many nodes at a time. Forced moves are skipped."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from uno_env.core import chance, loop
from uno_env.core.kernels import entry_point
from uno_env.core.structs import Array, new_states
from uno_env.engine import kernel_calls
from uno_env.engine.batching import resampled
from uno_env.engine.store import Selection
from uno_env.engine.transcript import Transcript
from uno_env.engine.view import View
from uno_env.games.base import Deal, Game

SAMPLED_DEALS, SAMPLED_GAMES = 32, 4096


class Edges(NamedTuple):
    """For each node, its parent's row and the action made there."""

    parents: "Nodes"
    rows: Array
    actions: Array


@entry_point
def _add_hashes(words: Array, keys: Array) -> None:
    for i in range(len(keys)):
        key = chance.mix(keys[i], -1)
        for place in range(words.shape[1]):
            if words[i, place]:
                key ^= chance.mix(words[i, place], place)
        keys[i] = key


class Nodes:
    def __init__(self, game: Game, states: Array, task: int, edges: Edges | None = None) -> None:
        """`task` starts the states, or with `edges`, moves in them."""
        self.game, self.edges, self._states = game, edges, states
        self._starts, self._task = states if edges else states.take(np.arange(len(states))), task
        self._step = kernel_calls.step_all(
            game, states, task, edges.actions if edges else 0, skip_forced=True
        )
        self.player = self._step.player
        self.over = self._step.terminated | self._step.truncated

    @classmethod
    def roots(cls, game: Game, deal: Deal, drawn: Array) -> "Nodes":
        states = new_states(game.dtype, len(drawn))
        return cls(game, states, deal.arrange(states, drawn))

    def children(self, rows: Array, actions: Array) -> "Nodes":
        return Nodes(self.game, self._states.take(rows), loop.MOVE, Edges(self, rows, actions))

    def masks(self, rows: Array) -> Array:
        return kernel_calls.masks(self.game, self._states, rows, self.player[rows])

    def results(self, rows: Array) -> tuple[Array, Array]:
        """Of games that are over: each seat's share of the win, as a win rate counts it, and its reward."""
        winners, truncated = self._step.winners.take(rows, axis=0), self._step.truncated[rows]
        winners[truncated] = kernel_calls.leaders(self.game, self._states, rows[truncated])
        return winners / winners.sum(axis=1, keepdims=True), self._step.reward.take(rows, axis=0)

    def information_keys(self, rows: Array, recalled: Array) -> Array:
        """A hash of 63 bits: of what the seat to move knows now, and of a number for what it recalls."""
        known, keys = self.game.knowledge(self._states, rows, self.player[rows]), recalled.astype(np.int64)
        _add_hashes(known.view(np.int32).reshape(len(rows), -1), keys)
        return keys

    def view(self, rows: Array, game_ids: Array, with_moves: bool) -> View:
        states = self._states.take(rows)
        states["game_id"] = game_ids
        shown = Selection(
            states, np.arange(len(rows)), transcripts=self._transcripts(rows) if with_moves else ()
        )
        return View(self.game, shown, self.player[rows], resampled)

    def _transcripts(self, rows: Array) -> list[Transcript]:
        if self.edges is None:
            return [Transcript(self.game, start, self._task) for start in self._starts.take(rows)[:, None]]
        parents, rows, actions = self.edges.parents, self.edges.rows[rows], self.edges.actions[rows]
        transcripts, counts = parents._transcripts(rows), parents._states["move_count"][rows]
        for transcript, count, action in zip(transcripts, counts.tolist(), actions.tolist(), strict=True):
            transcript.asked[count] = action
        return transcripts


def every_deal(deal: Deal, sorted_hands: bool) -> Iterator[tuple[tuple[int, ...], float]]:
    """With its probability. With `sorted_hands`, one stands for each order of the same hands."""
    for drawn, probability in deal.every():
        example, count = deal.with_sorted_hands(drawn) if sorted_hands else (drawn, 1)
        if example == drawn:
            yield drawn, count * probability


def estimated_size(game: Game, deal: Deal, sorted_hands: bool, at_most: float) -> float:
    """The tree's nodes, by Knuth's estimate from random paths. It stops as soon as they pass `at_most`."""
    rng, deals = np.random.default_rng(0), []
    ways = np.ones(SAMPLED_DEALS)
    for sample in range(SAMPLED_DEALS):
        drawn: list[int] = []
        while len(drawn) < deal.length:
            drawn.append(int(rng.choice(outcomes := list(deal.chances(drawn)))))
            ways[sample] *= len(outcomes)
        ways[sample] /= deal.with_sorted_hands(drawn)[1] if sorted_hands else 1
        deals.append(drawn)
    repeats = SAMPLED_GAMES // SAMPLED_DEALS
    nodes, ways = Nodes.roots(game, deal, np.repeat(deals, repeats, axis=0)), ways.repeat(repeats)
    size = ways.sum() / SAMPLED_GAMES
    while size <= at_most and len(rows := np.flatnonzero(~nodes.over)):
        masks = nodes.masks(rows)
        nodes = nodes.children(rows, (rng.random(masks.shape) + masks).argmax(axis=1))
        ways = ways[rows] * masks.sum(axis=1)
        size += ways.sum() / SAMPLED_GAMES
    return float(size)
