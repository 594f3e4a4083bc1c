"""The interval around a win rate."""

from dataclasses import dataclass

import numpy as np
from scipy.special import betaincinv

from uno_env.core.structs import Array


@dataclass
class Tally:
    """Running sums over deals. A deal's score, from 0 to 1, is the mean over its rotations."""

    deals: int = 0
    total: float = 0.0
    squares: float = 0.0

    def add(self, scores: Array) -> None:
        self.deals += len(scores)
        self.total += float(np.sum(scores, dtype=np.float64))
        self.squares += float(np.sum(np.square(scores, dtype=np.float64)))

    @property
    def mean(self) -> float:
        return self.total / self.deals

    def interval(self, confidence: float = 0.95) -> tuple[float, float]:
        """Gaffke's bounds on the mean of bounded scores, as far as their sum and their squares tell them.

        They are Clopper and Pearson's when every score is 0 or 1, and narrower as the scores vary less.
        """
        tail = (1 - confidence) / 2
        shortfalls = Tally(self.deals, self.deals - self.total, self.deals - 2 * self.total + self.squares)
        return min(self._lower_bound(tail), self.mean), max(1 - shortfalls._lower_bound(tail), self.mean)

    def _lower_bound(self, tail: float) -> float:
        """A quantile of the mean under random weights, of the scores and one more of 0.

        Two sums do not tell how skewed the scores are, so it takes the worst case that has those sums: each
        score is 0 or one other value. That is the truth when most deals tie and the rest are lost.
        """
        if self.total <= 0 or self.squares <= 0:
            return 0.0
        value = self.squares / self.total
        count = min(self.total / value, self.deals)
        return value * float(betaincinv(count, self.deals + 1 - count, tail))


def standard_error(samples: Array) -> float:
    return float(samples.std(ddof=1)) / len(samples) ** 0.5 if len(samples) > 1 else 0
