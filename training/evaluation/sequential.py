"""Is my new bot better? A test that may be looked at after every deal, and keeps its error rates."""

import math

import numpy as np

from uno_env.core.structs import Array

BETTER, NOT_BETTER = "better", "not better"
LARGEST_LOSS = 0.75
"""No bet risks more than this share of its stake on one deal."""


class SequentialTest:
    """One gambler bets that the deals' mean score is above 0.5, and another that it is below 0.5 + margin.

    Where a gambler is wrong its wealth is a supermartingale, so by Ville's inequality it ever reaches 1/α
    with a chance of at most α, whatever the scores' distribution. Each sizes its bets from the past alone.
    """

    def __init__(self, margin: float, alpha: float, beta: float) -> None:
        self.margin, self.alpha, self.beta = margin, alpha, beta
        self.deals = 0
        self.verdict: str | None = None
        self._total = self._squares = 0.0
        self._wealth = np.zeros(2)  # as logarithms

    def add(self, scores: Array) -> str | None:
        """Take further deals in order, up to the one that decides."""
        if self.verdict or not len(scores):
            return self.verdict
        totals = np.cumsum(np.append(self._total, scores))
        squares = np.cumsum(np.append(self._squares, np.square(scores)))
        # Four imagined deals, with the mean 0.5 and the variance 1/8, steady the first bets.
        counts = self.deals + np.arange(len(scores)) + 4
        mean = (totals[:-1] + 2) / counts
        variance = (squares[:-1] + 1.5) / counts - mean**2

        paths = []
        for null, sign, wealth in zip((0.5, 0.5 + self.margin), (1, -1), self._wealth, strict=True):
            edge = np.maximum(self.margin, sign * (mean - null) - np.sqrt(variance / counts))
            bet = np.minimum(edge / (variance + edge**2), LARGEST_LOSS / (null if sign > 0 else 1 - null))
            paths.append(np.cumsum(np.append(wealth, np.log1p(bet * sign * (scores - null))))[1:])
        better, not_better = paths[0] >= -math.log(self.alpha), paths[1] >= -math.log(self.beta)
        last = int(np.argmax(better | not_better)) if (better | not_better).any() else len(scores) - 1
        self.verdict = BETTER if better[last] else NOT_BETTER if not_better[last] else None
        self.deals += last + 1
        self._total, self._squares = totals[last + 1], squares[last + 1]
        self._wealth = np.array([path[last] for path in paths])
        return self.verdict
