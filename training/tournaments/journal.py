"""The finished games of a tournament, in SQLite, where no crash can cut one in half.

Each part has a checksum, since SQLite notices damage only to its own structures.
"""

import io
import json
import sqlite3
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from training.tournaments.parts import MoveCounts, Part, joined
from uno_env.inputs import formats
from uno_env.inputs.files import PARTIAL, ResourceError

JOURNAL_FILE, FINISHED_JOURNAL_FILE = "progress.sqlite", "games.sqlite"
SMALLEST_PART = 128
"""In bytes: the header of its array."""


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

    def jobs(self) -> Iterator[Part]:
        """One part for each job, with its games in order, whatever order they were played in."""
        with self._explained():
            stored = self._database.execute("SELECT * FROM parts ORDER BY first, pairing")
            for _, group in groupby(stored, key=lambda row: row[:2]):
                yield joined([_decoded(*row[1:]) for row in group])

    def close(self) -> None:
        with self._explained(), closing(self._database):
            self._database.commit()


def salvage(path: Path, worth_keeping: Callable[[Part], Part]) -> bool:
    """Write it anew, with what is worth keeping of its whole parts. Returns whether it was damaged."""
    damaged, fresh = False, path.with_name(path.name + PARTIAL)
    with closing(Journal(fresh)) as journal:
        for entry in _entries(path):
            if entry is None:
                damaged = True
            elif len((part := worth_keeping(entry[1])).rows):
                journal.add(entry[0], part, commit=False)
    fresh.replace(path)
    return damaged


def _entries(path: Path) -> Iterator[tuple[int, Part] | None]:
    """Each part with its job's first game, or None where there is damage. One bad page hides no other."""
    with closing(sqlite3.connect(path)) as database:
        try:
            formats.JOURNAL.check(database.execute("PRAGMA user_version").fetchone()[0] or 1)
            if database.execute("PRAGMA quick_check").fetchall() != [("ok",)]:
                yield None
        except sqlite3.DatabaseError:
            yield None
        for number in range(1, path.stat().st_size // SMALLEST_PART):
            try:
                if (
                    row := database.execute("SELECT * FROM parts WHERE rowid = ?", [number]).fetchone()
                ) is None:
                    return
                first, *values = row
                part = _decoded(*values)
                whole = _checksum(row[:-1]) == row[-1] if part.fingerprints else _is_plausible(first, part)
            except (sqlite3.DatabaseError, ValueError, TypeError, EOFError):
                whole = False
            yield (first, part) if whole else None


def _checksum(values: tuple[Any, ...]) -> int:
    checksum = 0
    for value in values:
        checksum = zlib.crc32(value if isinstance(value, bytes) else str(value).encode(), checksum)
    return checksum


def _decoded(
    pairing: int,
    rows: bytes,
    records: str,
    timings: str,
    fingerprints: str = "[]",
    remarks: str = "[]",
    _: int = 0,
) -> Part:
    """Format 1 ends with the timings."""
    games = np.load(io.BytesIO(rows), allow_pickle=False)
    remarked = [MoveCounts(*one) for one in json.loads(remarks)]
    return Part(pairing, games, json.loads(records), json.loads(timings), json.loads(fingerprints), remarked)


def _is_plausible(first: int, part: Part) -> bool:
    """Format 1 has no checksum, so look for what no game could have given."""
    rows = part.rows
    in_order = rows["number"][0] >= first and (np.diff(rows["number"]) > 0).all()
    return bool(
        in_order and (rows["moves"] > 0).all() and (rows["winners"].any(axis=1) | rows["truncated"]).all()
    )
