"""Which deal each row of a batch plays next, and how repeats of a deal are told apart."""

from typing import Any

import numpy as np

from uno_env.core.structs import Array
from uno_env.inputs.checks import numbers_below, seed_key

DEAL_LIMIT = 2**62


class DealNumbers:
    """Row `i` of `n` plays the deals `i`, `i + n`, `i + 2n`, ..., unless the caller chooses them."""

    def __init__(self, states: Array, seed: int) -> None:
        self._states = states
        self._playings: dict[int, int] = {}
        states["seed"] = seed_key(seed)
        states["next_deal"] = np.arange(len(states))

    def assign(self, rows: Array, seed: Any, deals: Any, playings: Any) -> Array:
        """Check the arguments, then write each row's seed and deal. Returns the playings."""
        states = self._states
        key = None if seed is None else seed_key(seed)
        if deals is not None:
            deals = numbers_below("deals", deals, DEAL_LIMIT, len(rows))
        if playings is not None:
            playings = numbers_below("playings", playings, DEAL_LIMIT, len(rows))

        if key is not None:
            states["seed"][rows] = key
            states["next_deal"][rows] = rows
            if len(rows) == len(states):
                self._playings.clear()
        if deals is None:
            states["deal"][rows] = states["next_deal"][rows]
            states["next_deal"][rows] += len(states)
            return np.zeros(len(rows), np.int64) if playings is None else playings

        if playings is None:
            playings = self._count_playings(deals)
        states["deal"][rows] = deals
        if len(deals):
            # Later deals lie beyond the chosen ones, so that no playing comes up twice.
            behind = np.maximum(deals.max() + 1 - states["next_deal"], 0)
            states["next_deal"] += -(-behind // len(states)) * len(states)
        return playings

    def playings(self) -> list[list[int]]:
        return [[deal, count] for deal, count in self._playings.items()]

    def restore(self, playings: list[list[int]]) -> None:
        self._playings = {pair[0]: pair[1] for pair in playings}

    def _count_playings(self, deals: Array) -> Array:
        passed = deals < self._states["next_deal"][deals % len(self._states)]
        playings = []
        for deal, dealt in zip(deals.tolist(), passed.tolist(), strict=True):
            playings.append(self._playings.get(deal, int(dealt)))
            self._playings[deal] = playings[-1] + 1
        return np.array(playings, np.int64)
