"""A run's metrics, in `metrics.csv` and as TensorBoard events."""

import csv
import io
import math
import time
from pathlib import Path

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event
from tensorboard.summary.writer.record_writer import RecordWriter

from uno_env.core.structs import Array
from uno_env.inputs.files import write_atomically

METRICS = {
    "steps": "The learner's unforced decisions so far.",
    "seconds": "Time spent in the run so far, evaluations included.",
    "steps_per_second": "Over the last update.",
    "loss/policy": "PPO's clipped loss.",
    "loss/value": "The value's mean squared error.",
    "policy/entropy": "The policy's mean entropy, in nats.",
    "policy/kl": "An estimate of how far the update moved the policy.",
    "policy/clipped": "The share of decisions whose ratio left the clip range.",
    "value/explained": "The share of the returns' variance that the value explains.",
    "games/ended": "Games that ended in the last roll-out.",
    "games/truncated": "Those of them that were stopped for their length.",
    "learning_rate": "Adam's rate in the last update.",
}
OPPONENT_METRICS = {
    "win_rate": "The win rate against that opponent, on the evaluation's fixed deals.",
    "win_rate_low": "The lower end of its 95% interval.",
    "win_rate_high": "The upper end.",
}
TIMINGS = ("seconds", "steps_per_second")
EVENTS = "events.out.tfevents"

Row = dict[str, float]


class Metrics:
    """A resumed run writes both files anew from its checkpoint, so no row is doubled or lost."""

    def __init__(self, folder: Path, opponents: list[str], table: Array | None = None) -> None:
        self.columns = [*METRICS, *(f"{metric}/{name}" for name in opponents for metric in OPPONENT_METRICS)]
        self.rows: list[Row] = [
            {name: value for name, value in zip(self.columns, values, strict=True) if not math.isnan(value)}
            for values in ([] if table is None else table.tolist())
        ]
        self._csv, self._events = folder / "metrics.csv", folder / f"{EVENTS}.{time.time_ns()}"
        self._started = time.time() - (self.rows[-1]["seconds"] if self.rows else 0)
        for old in folder.glob(f"{EVENTS}.*"):
            old.unlink()
        write_atomically(self._csv, _csv([self.columns, *map(self._cells, self.rows)]))
        first = Event(wall_time=self._started, file_version="brain.Event:2")
        self._events.write_bytes(_records([first, *map(self._event, self.rows)]))

    def add(self, row: Row) -> None:
        self.rows.append(row)
        for path, data in (
            (self._csv, _csv([self._cells(row)])),
            (self._events, _records([self._event(row)])),
        ):
            with path.open("ab") as file:
                file.write(data)

    def table(self) -> Array:
        cells = [[row.get(name, math.nan) for name in self.columns] for row in self.rows]
        return np.array(cells, np.float64).reshape(-1, len(self.columns))

    def _cells(self, row: Row) -> list[str]:
        values = [row.get(name) for name in self.columns]
        return ["" if v is None else str(int(v)) if float(v).is_integer() else f"{v:.6g}" for v in values]

    def _event(self, row: Row) -> Event:
        event = Event(wall_time=self._started + row["seconds"], step=int(row["steps"]))
        for name in self.columns[1:]:
            if name in row:
                event.summary.value.add(tag=name, simple_value=row[name])
        return event


def _csv(rows: list[list[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _records(events: list[Event]) -> bytes:
    data = io.BytesIO()
    writer = RecordWriter(data)
    for event in events:
        writer.write(event.SerializeToString())
    return data.getvalue()
