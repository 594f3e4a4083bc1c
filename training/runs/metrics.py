"""A run's metrics, in `metrics.csv`, as TensorBoard events, and as `win_rate.png`."""

import io
import math
import time
from collections.abc import Iterable
from itertools import cycle
from pathlib import Path

import numpy as np
from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.summary.writer.record_writer import RecordWriter

from training.outputs import plots
from training.outputs.folder import csv_cell, csv_text
from uno_env import Game
from uno_env.core.structs import Array
from uno_env.engine.seating import team_count
from uno_env.inputs.files import append, write_atomically

METRICS = {
    "steps": "The learner's unforced decisions so far.",
    "seconds": "Time spent in the run so far, evaluations included.",
    "learning_seconds": "The time of the updates alone, without compiling.",
    "steps_per_second": "Over the last update.",
}
OPPONENT_METRICS = {
    "win_rate": "The win rate against that opponent, on the evaluation's fixed deals.",
    "win_rate_low": "The lower end of its 95% interval.",
    "win_rate_high": "The upper end.",
}
EVALUATION_METRICS = {
    "nominal_steps": "When an evaluation was due. It is the same for every seed, so group evaluations by it.",
}
EXACT_METRICS = {
    "exploitability": "With `evaluation.exact`: half the NashConv of the policy as training samples it.",
    "exploitability/saved": "That of the saved policy, if its temperature or its hedge makes it another.",
}
METRICS_FILE, EVENTS = "metrics.csv", "events.out.tfevents"

Row = dict[str, float]


def is_reserved(name: str) -> bool:
    """Whether the run itself logs a metric of this name."""
    return name in METRICS | EVALUATION_METRICS or name.startswith(tuple(f"{n}/" for n in OPPONENT_METRICS))


class Metrics:
    """A resumed run goes on from the rows in its checkpoint, so that none is doubled or lost."""

    def __init__(
        self, folder: Path, names: Iterable[str], opponents: list[str], saved: dict[str, Array]
    ) -> None:
        """`names` are the learner's metrics, and `saved` is an earlier `by_name()`."""
        win_rates = (f"{metric}/{name}" for name in opponents for metric in OPPONENT_METRICS)
        self.columns = list(dict.fromkeys([*METRICS, *names, *win_rates, *EVALUATION_METRICS, *saved]))
        self.rows: list[Row] = [
            {name: value for name, value in zip(saved, values, strict=True) if not math.isnan(value)}
            for values in zip(*(column.tolist() for column in saved.values()), strict=True)
        ]
        self._csv, self._events = folder / METRICS_FILE, folder / f"{EVENTS}.{time.time_ns()}"
        self._started = time.time() - (self.rows[-1]["seconds"] if self.rows else 0)

    def open(self) -> None:
        """Earlier event files stay, since a running TensorBoard does not get over the loss of one."""
        self._write_csv()
        kept = self.rows if any(self._csv.parent.glob(f"{EVENTS}.*")) else []
        version = Event(wall_time=self._started, file_version="brain.Event:2")
        # This withdraws the events from that step on. TensorBoard ignores the first that it sees.
        restart = Event(wall_time=time.time(), step=int(kept[-1]["steps"]) + 1 if kept else 0)
        restart.session_log.status = SessionLog.START
        append(self._events, _encoded([version, restart, restart, *map(self._event, self.rows[len(kept) :])]))

    def add(self, row: Row) -> None:
        """A metric that is new gets a column."""
        self.rows.append(row)
        if new := [name for name in row if name not in self.columns]:
            self.columns += new
            self._write_csv()
        else:
            append(self._csv, csv_text([self._cells(row)]).encode())
        append(self._events, _encoded([self._event(row)]))

    def by_name(self) -> dict[str, Array]:
        """Each metric's column, with NaN in the rows that lack it."""
        return {
            name: np.array([row.get(name, math.nan) for row in self.rows], np.float64)
            for name in self.columns
        }

    def _write_csv(self) -> None:
        write_atomically(self._csv, csv_text([map(csv_cell, self.columns), *map(self._cells, self.rows)]))

    def _cells(self, row: Row) -> list[str]:
        values = [row.get(name) for name in self.columns]
        return [
            "" if v is None or math.isnan(v) else str(int(v)) if float(v).is_integer() else f"{v:.6g}"
            for v in values
        ]

    def _event(self, row: Row) -> Event:
        event = Event(wall_time=self._started + row["seconds"], step=int(row["steps"]))
        for name in self.columns[1:]:
            if name in row:
                event.summary.value.add(tag=name, simple_value=row[name])
        return event


def plot_win_rates(rows: list[Row], opponents: list[str], game: Game, path: Path) -> None:
    figure, axes = plots.new_plot(f"Training on {game!r}"[:150])
    for name, color in zip(opponents, cycle(plots.COLORS)):
        columns = dict(zip(("win_rate", "low", "high"), OPPONENT_METRICS, strict=True))
        rates = {
            row["steps"]: {key: row[f"{metric}/{name}"] for key, metric in columns.items()}
            for row in rows
            if f"win_rate/{name}" in row
        }
        plots.curve(axes, rates, color, f"against {name}")
    plots.win_rate_axes(axes, "decisions", [1 / team_count(game)])
    axes.set_ylabel("win rate, with its 95% interval")
    axes.legend(loc="best", frameon=False)
    plots.save(figure, path)


def _encoded(events: list[Event]) -> bytes:
    data = io.BytesIO()
    writer = RecordWriter(data)
    for event in events:
        writer.write(event.SerializeToString())
    return data.getvalue()
