"""All that a tournament keeps of its games in memory: each one's share, and some sums."""

from collections import Counter, defaultdict

import numpy as np

from training.evaluation.duplicate import own_seats, shares
from training.tournaments.player import Part
from training.tournaments.settings import Settings
from uno_env.core.structs import HABITS, Array

WHOLE, UNPLAYED = 2520, -1
"""A win in parts that any ten seats can share evenly."""


class Scores:
    def __init__(self, settings: Settings, deals: int | None = None) -> None:
        self.settings, self.deals = settings, deals or settings.deals
        self.game, self.rotations = settings.load_game(), settings.rotations
        self._parts = np.full((len(settings.pairings), self.deals * self.rotations), UNPLAYED, np.int16)
        self.planned, self.played = self._parts.size, 0
        self.truncated = np.zeros(len(settings.pairings), np.int64)
        self.totals: dict[str, Counter[str]] = defaultdict(Counter)
        """For each agent: its games, their moves, its forfeits, its decisions and their seconds."""
        self.habits: dict[str, Array] = defaultdict(lambda: np.zeros((HABITS, 2), np.int64))

    def add(self, part: Part) -> None:
        game, rows = self.game, part.rows
        won = shares(game, rows["number"], rows["winners"])
        self._parts[part.pairing, rows["number"]] = np.rint(won * WHOLE)
        self.played += len(rows)
        self.truncated[part.pairing] += rows["truncated"].sum()
        own = own_seats(game, rows["number"] % self.rotations)
        at_fault = np.arange(game.players) == rows["forfeit"][:, None]
        entrants = zip(self.settings.pairings[part.pairing], (own, ~own), part.timings, strict=True)
        for label, seats, (seconds, decisions) in entrants:
            self.habits[label] += rows["habits"][seats].sum(axis=0)
            counts = {
                "games": len(rows),
                "moves": int(rows["moves"].sum()),
                "forfeits": int(at_fault[seats].sum()),
            }
            self.totals[label].update({**counts, "seconds": seconds, "decisions": decisions})

    def missing(self, pairing: int, first: int, end: int) -> Array:
        return first + np.flatnonzero(self._parts[pairing, first:end] == UNPLAYED)

    def by_deal(self, first: int = 0, end: int | None = None) -> Array:
        """(pairings, deals): the lone agent's mean share over each deal's rotations."""
        parts = self._parts.reshape(len(self._parts), self.deals, self.rotations)[:, first:end]
        return parts.sum(axis=2) / (WHOLE * self.rotations)

    def head_to_head(self, first: int) -> Array:
        """The first of two agents' scores, with 0.5 as even, from this deal to the first unfinished one."""
        window = self._parts[:, first * self.rotations :][:, : 2**16 * self.rotations]
        finished = (window != UNPLAYED).all(axis=0)
        scores = self.by_deal(first, first + int(np.argmin(np.append(finished, False))) // self.rotations)
        return scores[0] if len(scores) == 1 else (scores[0] + 1 - scores[1]) / 2
