"""A user's reward shaping."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import uno_env
from uno_env.core.records import Array


class Transitions(NamedTuple):
    """From a seat's decision to its next one, or to the end of its game. One row each."""

    observation: Array
    action: Array
    reward: Array
    """What the game paid the seat in between."""
    next_observation: Array
    ended: Array
    layout: uno_env.Layout


Shaping = Callable[[Transitions], Any]


def shaped(shaping: Shaping, transitions: Transitions) -> Array:
    rewards = np.asarray(shaping(transitions), np.float32)
    if rewards.shape != transitions.reward.shape:
        raise ValueError(
            f"shaping must return rewards of shape {transitions.reward.shape}, not {rewards.shape}"
        )
    return rewards
