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
        """Gaffke's bounds on the mean of bounded scores, with a beta distribution fitted by its moments.

        They are Clopper and Pearson's when every score is 0 or 1, and narrower as the scores vary less.
        """
        tail = (1 - confidence) / 2
        return min(self._bound(0.0, tail), self.mean), max(self._bound(1.0, 1 - tail), self.mean)

    def _bound(self, extreme: float, quantile: float) -> float:
        """A quantile of the mean under random weights, of the scores and one more at the extreme."""
        count = self.deals + 1
        mean = (self.total + extreme) / count
        variance = ((self.squares + extreme) / count - mean**2) / (count + 1)
        if variance <= 1e-18 or not 0 < mean < 1:
            return extreme
        weight = mean * (1 - mean) / variance - 1
        return float(betaincinv(mean * weight, (1 - mean) * weight, quantile))


def standard_error(samples: Array) -> float:
    return float(samples.std(ddof=1)) / len(samples) ** 0.5 if len(samples) > 1 else 0
