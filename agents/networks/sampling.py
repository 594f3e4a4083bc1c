"""From logits to actions, by each decision's own random key."""

import math

import numpy as np

from uno_env.core import chance
from uno_env.core.kernels import entry_point
from uno_env.core.masks import list_actions
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError


@entry_point
def _sample(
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
    _sample(
        np.ascontiguousarray(logits, np.float32),
        masks,
        keys,
        float(temperature),
        np.empty(masks.shape[1], np.int64),
        actions,
        logs,
    )
    return actions, logs
