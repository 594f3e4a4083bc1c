"""Decisions as arrays. Each is linked to the same seat's next one, so that they form trajectories."""

from collections.abc import Mapping
from types import SimpleNamespace

import numpy as np

from uno_env.core.kernels import entry_point
from uno_env.core.structs import Array
from uno_env.inputs.checks import InputError, brief

OPEN, LAST = -1, -2
"""In place of a successor: the seat has not decided again yet, or its game is over."""

Minibatch = SimpleNamespace
"""Each field of the trajectories as a tensor, with a row for each decision."""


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


@entry_point
def _find_ends(successor: Array, ends: Array) -> None:
    for i in range(len(ends) - 1, -1, -1):
        ends[i] = ends[successor[i]] if successor[i] >= 0 else i


class Trajectories(dict[str, Array]):
    """A row for each decision, in the order made. The arrays hold until the next `collect`.

    `successor` is the row of the same seat's next decision, or LAST if its game ended first, or OPEN if
    that is still to come. `reward` is what the seat earned until then.
    """

    ready: Array
    """The rows to learn from. The others come again in the next roll-out."""

    def advantages(self, discount: float, gae_lambda: float | Array) -> Array:
        """Generalised advantage estimation: each decision's λ-return less its `value`.

        An array gives each decision the λ that leads to it. An OPEN decision lends its value to the one
        before it, and gets 0.
        """
        out = np.empty(len(self["reward"]), np.float32)
        decay = np.full(len(out), gae_lambda, np.float64)
        _estimate(self["reward"], self["value"], self["successor"], float(discount), decay, out)
        return out


class Recorder:
    """Holds the decisions of a roll-out. A field gets its array when it is first written."""

    def __init__(self, capacity: int, whole_games: bool) -> None:
        self.arrays: dict[str, Array] = {
            "reward": np.zeros(capacity, np.float32),
            "successor": np.zeros(capacity, np.int64),
        }
        self.filled, self._whole_games = 0, whole_games

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name][: self.filled]

    def add(self, count: int) -> int:
        """Make room for `count` new decisions, and return the first one's row."""
        new, capacity = slice(self.filled, self.filled + count), len(self.arrays["reward"])
        if new.stop > capacity:
            capacity = 2 * new.stop
            self.arrays = {
                name: np.resize(old, (capacity, *old.shape[1:])) for name, old in self.arrays.items()
            }
        self.arrays["reward"][new], self.arrays["successor"][new] = 0, OPEN
        self.filled = new.stop
        return new.start

    def write(self, rows: slice, fields: Mapping[str, Array]) -> None:
        """Threads may write different rows at once."""
        for name, values in fields.items():
            if name not in self.arrays:
                dtype = np.float32 if values.dtype.kind == "f" else values.dtype
                self.arrays.setdefault(name, np.zeros((len(self.arrays["reward"]), *values.shape[1:]), dtype))
            if values.shape != (shape := self.arrays[name][rows].shape) or values.dtype.kind not in "biuf":
                raise InputError(f"field {brief(name)} must be numbers of shape {shape}, not {values.shape}")
            self.arrays[name][rows] = values

    def ready(self) -> Array:
        """(decisions,) bool: those that have a successor, or with `whole_games`, whose games are over."""
        return self["successor"][self._ends()] == LAST if self._whole_games else self["successor"] != OPEN

    def trajectories(self) -> Trajectories:
        found = Trajectories({name: self[name] for name in self.arrays})
        found.ready = np.flatnonzero(self.ready())
        return found

    def keep_only(self, latest: Array) -> Array:
        """Keep these OPEN decisions, and with `whole_games` all that led to them. Returns their new rows."""
        earlier = np.isin(self._ends(), latest) & (self["successor"] != OPEN) & self._whole_games
        kept, moved_to = np.concatenate([np.flatnonzero(earlier), latest]), np.empty(self.filled, np.int64)
        moved_to[kept] = np.arange(len(kept))
        for array in self.arrays.values():
            array[: len(kept)] = array[kept]
        self.filled = len(kept)
        linked = self["successor"] >= 0
        self["successor"][linked] = moved_to[self["successor"][linked]]
        return moved_to[latest]

    def _ends(self) -> Array:
        """For each decision, the last so far of its trajectory."""
        ends = np.empty(self.filled, np.int64)
        _find_ends(self["successor"], ends)
        return ends
