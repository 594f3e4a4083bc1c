"""What is kept of a pairing's finished games."""

import dataclasses
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from uno_env.core.structs import HABITS, Array


def row_type(players: int) -> np.dtype[np.void]:
    """A finished game. `forfeit` is the seat that forfeited, or -1. A truncated game has winners too."""
    plain = [("number", "<i8"), ("game_id", "<i8"), ("moves", "<i4"), ("truncated", "?"), ("forfeit", "i1")]
    by_seat = [("winners", "?", players), ("scores", "<i4", players), ("decisions", "<i4", players)]
    return np.dtype([*plain, *by_seat, ("habits", "<i4", (players, HABITS, 2))])


class MoveCounts(NamedTuple):
    """What one move of a bot adds to the summary."""

    number: int
    """The game's."""
    label: str
    illegal: bool
    fallback: bool
    noted: dict[str, float]


@dataclass
class Part:
    """What a job has finished."""

    pairing: int
    rows: Array
    records: list[str] = field(default_factory=list)
    """A line for each row, if records are wanted."""
    timings: list[tuple[float, int]] = field(default_factory=list)
    """Seconds and decisions, for each of the two agents."""
    fingerprints: list[str] = field(default_factory=list)
    """Of the two agents, as they were when they played."""
    remarks: list[MoveCounts] = field(default_factory=list)
    faults: list[dict[str, Any]] = field(default_factory=list)
    """Records of the games up to a fault: the first of each bot."""

    def only(self, kept: Array) -> "Part":
        """`kept` is a mask of the rows."""
        numbers = set(self.rows["number"][kept].tolist()) if self.remarks else set()
        return dataclasses.replace(
            self,
            rows=self.rows[kept],
            records=list(compress(self.records, kept)),
            remarks=[one for one in self.remarks if one.number in numbers],
        )


def joined(parts: list[Part]) -> Part:
    """One pairing's parts as one, with the games in order."""
    rows = np.concatenate([part.rows for part in parts])
    order, records = rows["number"].argsort(), [line for part in parts for line in part.records]
    return Part(
        parts[0].pairing,
        rows[order],
        [records[i] for i in order] if records else [],
        np.sum([part.timings for part in parts], axis=0).tolist(),
        parts[-1].fingerprints,
        [one for part in parts for one in part.remarks],
        [fault for part in parts for fault in part.faults],
    )
