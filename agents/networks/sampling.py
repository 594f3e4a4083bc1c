"""From logits to actions, by each decision's own random key."""

import math

import numpy as np

from uno_env.core import chance
from uno_env.core.kernels import entry_point
from uno_env.core.records import Array


@entry_point
def _sample(
    logits: Array, masks: Array, keys: Array, temperature: float, actions: Array, logs: Array
) -> None:
    for i in range(len(actions)):
        row, mask = logits[i], masks[i]
        best, highest = 0, -math.inf
        for action in range(len(row)):
            if mask[action] and (row[action] > highest or not mask[best]):
                best, highest = action, row[action]
        actions[i], logs[i] = best, 0.0
        if temperature > 0:
            total = 0.0
            for action in range(len(row)):
                if mask[action]:
                    total += math.exp((row[action] - highest) / temperature)
            left = total * chance.fraction(keys[i])
            for action in range(len(row)):
                if mask[action]:
                    left -= math.exp((row[action] - highest) / temperature)
                    if left < 0:
                        actions[i] = action
                        break
            logs[i] = (row[actions[i]] - highest) / temperature - math.log(total)


def sample(logits: Array, masks: Array, keys: Array, temperature: float) -> tuple[Array, Array]:
    """A legal action for each row, and its log-probability. Temperature 0 takes the likeliest."""
    if logits.shape != masks.shape:
        raise ValueError(f"the network gave logits of shape {logits.shape}, but needs {masks.shape}")
    actions, logs = np.empty(len(masks), np.int64), np.empty(len(masks), np.float32)
    _sample(np.ascontiguousarray(logits, np.float32), masks, keys, float(temperature), actions, logs)
    return actions, logs
