"""Generalised advantage estimation over decisions that are linked seat by seat."""

import numpy as np

from uno_env.core.kernels import entry_point
from uno_env.core.structs import Array

OPEN, LAST = -1, -2
"""In place of a successor: the seat has not decided again yet, or its game is over."""


@entry_point
def _estimate(
    reward: Array, value: Array, successor: Array, discount: float, decay: Array, out: Array
) -> None:
    for i in range(len(out) - 1, -1, -1):
        later = successor[i]
        if later == OPEN:
            out[i] = 0
        elif later == LAST:
            out[i] = reward[i] - value[i]
        else:
            out[i] = reward[i] + discount * (value[later] + decay[later] * out[later]) - value[i]


def advantages(
    reward: Array, value: Array, successor: Array, discount: float, gae_lambda: float | Array
) -> Array:
    """`successor[i]` is the same seat's next decision in the same game, which lies later in the arrays.

    An OPEN decision lends its value to the one before it, and gets 0.
    """
    out = np.empty(len(reward), np.float32)
    _estimate(reward, value, successor, float(discount), np.full(len(out), gae_lambda, np.float64), out)
    return out
