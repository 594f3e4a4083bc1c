"""What training pays besides the game's own rewards: a user's shaping, and the price of stalling."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

import uno_env
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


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
        raise InputError(
            f"shaping must return rewards of shape {transitions.reward.shape}, not {rewards.shape}"
        )
    return rewards


def training_game(game: uno_env.Game, stall_moves: int) -> tuple[uno_env.Game, float]:
    """The game to train on, and the learner's reward when it is truncated.

    A seat that only draws can put off losing almost for ever. If that paid, a weak policy would learn it,
    finish no more games, and have nothing left to learn from.
    """
    if not stall_moves or "max_moves" not in game.options:
        return game, 0
    return uno_env.load_game(game, max_moves=min(game.options["max_moves"], stall_moves * game.players)), -1
