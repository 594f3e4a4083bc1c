"""All that a tournament keeps of its games in memory: each one's share, and some sums."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from itertools import compress

import numpy as np

from training.evaluation.duplicate import shares
from training.tournaments.journal import Part
from training.tournaments.settings import Settings
from uno_env.core.structs import HABITS, Array
from uno_env.engine.seating import own_seats

WHOLE, UNPLAYED = 2520, -1
"""A win in parts that any ten seats can share evenly."""


class Scores:
    """Of these of the settings' pairings, on their first `deals`."""

    def __init__(self, settings: Settings, pairings: Iterable[int], deals: int) -> None:
        self.settings, self.deals = settings, deals
        self.game, self.rotations = settings.load_game(), settings.rotations
        self.places = {pairing: place for place, pairing in enumerate(pairings)}
        self.pairings = [settings.pairings[pairing] for pairing in self.places]
        self._parts = np.full((len(self.places), self.deals * self.rotations), UNPLAYED, np.int16)
        self.planned, self.played = self._parts.size, 0
        self.truncated = np.zeros(len(self.places), np.int64)
        self.totals: dict[str, Counter[str]] = defaultdict(Counter)
        """For each agent: its games, their moves, its forfeits, its decisions, and so on."""
        self.notes: dict[str, dict[str, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
        """The sums of its notes, which are exact so that the games' order does not matter."""
        self.habits: dict[str, Array] = defaultdict(lambda: np.zeros((HABITS, 2), np.int64))

    def add(self, part: Part) -> None:
        game, rows, place = self.game, part.rows, self.places[part.pairing]
        won = shares(game, rows["number"], rows["winners"])
        self._parts[place, rows["number"]] = np.rint(won * WHOLE)
        self.played += len(rows)
        self.truncated[place] += rows["truncated"].sum()
        own = own_seats(game, rows["number"] % self.rotations)
        at_fault = np.arange(game.players) == rows["forfeit"][:, None]
        entrants = zip(self.pairings[place], (own, ~own), part.timings, strict=True)
        for label, seats, (seconds, decisions) in entrants:
            self.habits[label] += rows["habits"][seats].sum(axis=0)
            counts = {
                "games": len(rows),
                "moves": int(rows["moves"].sum()),
                "forfeits": int(at_fault[seats].sum()),
                "decisions": int(rows["decisions"][seats].sum()),
            }
            self.totals[label].update({**counts, "seconds": seconds, "timed": decisions})
        for remarks in part.remarks:
            self.totals[remarks.label].update(illegal=remarks.illegal, fallbacks=remarks.fallback)
            for name, number in remarks.noted.items():
                self.notes[remarks.label][name] += Fraction(number)

    def missing(self, pairing: int, first: int = 0, end: int | None = None) -> Array:
        return first + np.flatnonzero(self._parts[self.places[pairing], first:end] == UNPLAYED)

    def so_far(self) -> tuple[list[int], int]:
        """The pairings that have finished a deal both ways round, and the deals that all of those have."""
        missing = self._parts == UNPLAYED
        games = np.where(missing.any(axis=1), missing.argmax(axis=1), missing.shape[1])
        deals = games.reshape(-1, self.settings.ways).min(axis=1).repeat(self.settings.ways) // self.rotations
        return list(compress(self.places, deals)), int(deals.min(initial=self.deals, where=deals > 0))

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
