"""The finished games of a tournament, in SQLite, where no crash can cut one in half.

Nothing is ever taken out. A game counts while both of its agents are as they were when they played it. Each
part has a checksum, since SQLite notices damage only to its own structures.
"""

import dataclasses
import io
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import compress, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.bots.opened import Files
from training.outputs.folder import keep_copies
from uno_env import Game
from uno_env.core.structs import HABITS, Array
from uno_env.engine.seating import own_seats, team_count
from uno_env.inputs import formats
from uno_env.inputs.files import PARTIAL, ResourceError
from uno_env.replays.records import RECORDS_FILE

JOURNAL_FILE, FINISHED_JOURNAL_FILE = "progress.sqlite", "games.sqlite"
SMALLEST_PART = 128
"""In bytes: the header of its array."""


def row_type(players: int) -> np.dtype[np.void]:
    """A finished game. `forfeit` is the seat that forfeited, or -1. A truncated game has winners too."""
    plain = [("number", "<i8"), ("game_id", "<i8"), ("moves", "<i4"), ("truncated", "?"), ("forfeit", "i1")]
    by_seat = [("winners", "?", players), ("scores", "<i4", players), ("decisions", "<i4", players)]
    return np.dtype([*plain, *by_seat, ("habits", "<i4", (players, HABITS, 2))])


def with_forfeits_lost(game: Game, rows: Array) -> Array:
    """A fault loses the game for its entrant in all of its seats, though the engine punishes only one."""
    forfeited = np.flatnonzero(rows["forfeit"] >= 0)
    lone = own_seats(game, rows["number"][forfeited] % team_count(game))
    lone_at_fault = lone[np.arange(len(forfeited)), rows["forfeit"][forfeited]]
    rows["winners"][forfeited] = lone != lone_at_fault[:, None]
    return rows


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
    """Of the two agents' code, as it played. The journal stores their versions' ids in this place."""
    remarks: list[MoveCounts] = field(default_factory=list)
    faults: list[dict[str, Any]] = field(default_factory=list)
    """Records of the games up to a fault: the first of each bot."""
    opened: list[Files] = field(default_factory=list)
    """What each agent has opened so far. Like the faults, it is not kept here."""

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
        parts[-1].opened,
    )


Entry = tuple[int, Part]
"""With the first game of the job that the part belongs to."""


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._database = sqlite3.connect(path)
            self._database.executescript(f"""
                PRAGMA user_version = {formats.JOURNAL.newest};
                CREATE TABLE IF NOT EXISTS parts
                    (first, pairing, rows, records, timings, fingerprints, remarks, checksum);
                CREATE INDEX IF NOT EXISTS in_order ON parts (first, pairing);
            """)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ResourceError(f"{self.path}: {error}") from error

    def add(self, first: int, part: Part, commit: bool = True) -> None:
        """`first` is the first game of the job that the part belongs to."""
        np.save(rows := io.BytesIO(), part.rows, allow_pickle=False)
        texts = map(json.dumps, (part.records, part.timings, part.fingerprints, part.remarks))
        values = (first, part.pairing, rows.getvalue(), *texts)
        with self._explained():
            self._database.execute(
                "INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (*values, _checksum(values))
            )
            if commit:
                self._database.commit()

    def parts(self) -> Iterator[Part]:
        with self._explained():
            yield from (decoded(*row[1:-1]) for row in self._database.execute("SELECT * FROM parts"))

    def jobs(self, is_wanted: Callable[[Part], bool]) -> Iterator[Part]:
        """One part for each job, with its games in order, whatever order they were played in."""
        with self._explained():
            stored = self._database.execute("SELECT * FROM parts ORDER BY first, pairing")
            for _, group in groupby(stored, key=lambda row: row[:2]):
                if parts := list(filter(is_wanted, (decoded(*row[1:-1]) for row in group))):
                    yield joined(parts)

    def close(self) -> None:
        with self._explained(), closing(self._database):
            self._database.commit()


def journal_in(folder: Path) -> Path | None:
    return next(
        (path for name in (FINISHED_JOURNAL_FILE, JOURNAL_FILE) if (path := folder / name).exists()), None
    )


def format_of(path: Path) -> int | None:
    """None if its header is damaged."""
    with closing(sqlite3.connect(path)) as database, suppress(sqlite3.DatabaseError):
        return formats.JOURNAL.check(database.execute("PRAGMA user_version").fetchone()[0] or 1)
    return None


def checked_entry(row: tuple[Any, ...]) -> Entry | None:
    return (row[0], decoded(*row[1:-1])) if _checksum(row[:-1]) == row[-1] else None


def entries(path: Path, read: Callable[[Any], Entry | None] = checked_entry) -> Iterator[Entry | None]:
    """None where there is damage. One bad page hides no other."""
    with closing(sqlite3.connect(path)) as database:
        try:
            if database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                yield None
        except sqlite3.DatabaseError:
            yield None
        for number in range(1, path.stat().st_size // SMALLEST_PART):
            try:
                row = database.execute("SELECT * FROM parts WHERE rowid = ?", [number]).fetchone()
                if row is None:
                    return
                yield read(row)
            except (sqlite3.DatabaseError, ValueError, TypeError, EOFError):
                yield None


def write_anew(path: Path, found: Iterable[Entry | None], say: Callable[[str], None]) -> None:
    """With the whole parts among these. A damaged journal is kept, with the records that came of it."""
    damaged, fresh = False, path.with_name(path.name + PARTIAL)
    with closing(Journal(fresh)) as journal:
        for entry in found:
            if entry is None:
                damaged = True
            elif len(entry[1].rows):
                journal.add(*entry, commit=False)
    if damaged:
        kept = keep_copies(path.parent, [path.name, RECORDS_FILE], "damaged")
        say(f"{path} was damaged, so the games that it has lost are played again. It is kept in {kept}.")
    fresh.replace(path)


def decoded(pairing: int, rows: bytes, records: str, timings: str, fingerprints: str, remarks: str) -> Part:
    games = np.load(io.BytesIO(rows), allow_pickle=False)
    remarked = [MoveCounts(*one) for one in json.loads(remarks)]
    return Part(pairing, games, json.loads(records), json.loads(timings), json.loads(fingerprints), remarked)


def _checksum(values: tuple[Any, ...]) -> int:
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return checksum
