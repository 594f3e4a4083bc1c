"""The finished games of a tournament under way, in SQLite, where no crash can cut one in half."""

import io
import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import numpy as np

from training.tournaments.player import Part
from uno_env.inputs.files import ResourceError

JOURNAL_FILE = "progress.sqlite"


class Journal:
    def __init__(self, folder: Path) -> None:
        self.path = folder / JOURNAL_FILE
        with self._explained():
            self._database = sqlite3.connect(self.path)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS parts (first, pairing, rows, records, timings)"
            )
            self._database.execute("CREATE INDEX IF NOT EXISTS in_order ON parts (first, pairing)")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise ResourceError(f"{self.path}: {error}") from error

    def add(self, first: int, part: Part) -> None:
        """`first` is the first game of the job that the part belongs to."""
        rows = io.BytesIO()
        np.save(rows, part.rows, allow_pickle=False)
        values = (first, part.pairing, rows.getvalue(), json.dumps(part.records), json.dumps(part.timings))
        with self._explained(), self._database:
            self._database.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?)", values)

    def jobs(self) -> Iterator[Part]:
        """One part for each job, with its games in order, whatever order they were played in."""
        with self._explained():
            stored = self._database.execute("SELECT * FROM parts ORDER BY first, pairing")
            for (_, pairing), group in groupby(stored, key=lambda row: row[:2]):
                _, _, blobs, texts, timings = zip(*group, strict=True)
                rows = np.concatenate([np.load(io.BytesIO(blob), allow_pickle=False) for blob in blobs])
                records = [line for text in texts for line in json.loads(text)]
                order = rows["number"].argsort()
                totals = np.sum([json.loads(text) for text in timings], axis=0).tolist()
                yield Part(pairing, rows[order], [records[i] for i in order] if records else [], totals)

    def close(self) -> None:
        self._database.close()
