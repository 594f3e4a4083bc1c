"""From logits to probabilities, and to actions by each decision's own random key."""

import math
from typing import Any

import numpy as np

from uno_env.core import chance
from uno_env.core.kernels import entry_point
from uno_env.core.masks import list_actions
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief

COLDEST = 1e-6
"""In place of temperature 0, where that would divide."""


def checked_temperature(temperature: Any) -> float:
    if isinstance(temperature, bool | str) or not 0 <= temperature < math.inf:
        raise InputError(f"temperature must be a number of at least 0, not {brief(temperature)}")
    return float(temperature)


def normalised(odds: Array) -> Array:
    """Rows that add up to 1. That of a seat with no move stays 0."""
    totals = odds.sum(axis=1, keepdims=True)
    return odds / np.where(totals > 0, totals, 1)


def softmax(logits: Array, mask: Array) -> Array:
    """Over the places of each row that `mask` allows."""
    allowed = np.where(mask, logits, np.finfo(logits.dtype).min)
    odds = np.exp(allowed - allowed.max(axis=1, keepdims=True), where=mask, out=np.zeros_like(allowed))
    return normalised(odds)


@entry_point
def sample_rows(
    logits: Array, masks: Array, keys: Array, temperature: float, legal: Array, actions: Array, logs: Array
) -> None:
    for i in range(len(actions)):
        row, count = logits[i], list_actions(masks[i], legal)
        best = legal[0] if count else 0
        for action in legal[:count]:
            best = action if row[action] > row[best] else best
        actions[i], logs[i] = best, 0.0
        if temperature > 0 and count:
            total = 0.0
            for action in legal[:count]:
                total += math.exp((row[action] - row[best]) / temperature)
            left = total * chance.fraction(keys[i])
            for action in legal[:count]:
                left -= math.exp((row[action] - row[best]) / temperature)
                if left < 0:
                    actions[i] = action
                    break
            logs[i] = (row[actions[i]] - row[best]) / temperature - math.log(total)


def sample(logits: Array, masks: Array, keys: Array, temperature: float) -> tuple[Array, Array]:
    """A legal action for each row, and its log-probability. Temperature 0 takes the likeliest."""
    if logits.shape != masks.shape:
        raise InputError(f"the network gave logits of shape {logits.shape}, but needs {masks.shape}")
    actions, logs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    sample_rows(
        np.ascontiguousarray(logits, np.float32),
        masks,
        keys,
        float(temperature),
        np.empty(masks.shape[1], np.int64),
        actions,
        logs,
    )
    return actions, logs


def sample_from(probabilities: Array, keys: Array) -> Array:
    possible = probabilities > 0
    return sample(np.log(np.where(possible, probabilities, 1)), possible, keys, 1)[0]
