"""A sweep's learning curves: every evaluation of every run as one tidy table, and as bands across seeds."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from training.learning.config import Config
from training.outputs import plots
from training.outputs.spreadsheets import csv_cell, csv_text
from training.runs.metrics import METRICS_FILE, OPPONENT_METRICS
from training.sweeps.comparison import across_seeds, label_of, setting_cells
from uno_env.inputs.files import write_atomically


class Point(NamedTuple):
    seed: int
    opponent: str
    nominal_steps: int
    steps: int
    seconds: float
    win_rate: float
    low: float
    high: float
    even_share: float


def points_of(run: Path, config: Config, summary: dict[str, Any]) -> Iterator[Point]:
    """A run of the first release logged no `nominal_steps`, so they come from its config."""
    with (run / METRICS_FILE).open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    for opponent, final in summary["win_rates"].items():
        columns = [csv_cell(f"{metric}/{opponent}") for metric in OPPONENT_METRICS]
        for row in (row for row in rows if row[columns[0]]):
            steps, (rate, low, high) = int(row["steps"]), (float(row[column]) for column in columns)
            when = int(row.get("nominal_steps") or config.nominal_steps(steps)), steps, float(row["seconds"])
            yield Point(config.seed, opponent, *when, rate, low, high, final["even_share"])


def write_csv(cells: list[dict[str, Any]], points: list[list[Point]], path: Path) -> None:
    rows = [
        [*setting_cells(cell), *point._replace(opponent=csv_cell(point.opponent))]
        for cell, own in zip(cells, points, strict=True)
        for point in own
    ]
    write_atomically(path, csv_text([[*map(csv_cell, cells[0]["settings"]), *Point._fields], *rows]))


def bands(points: list[Point], opponent: str) -> dict[int, dict[str, Any]]:
    """The win rate across seeds at each nominal step."""
    seeds = defaultdict(list)
    for point in points:
        if point.opponent == opponent:
            seeds[point.nominal_steps].append(point._asdict())
    return {steps: across_seeds(seeds[steps]) for steps in sorted(seeds)}


def plot(cells: list[dict[str, Any]], points: list[list[Point]], path: Path) -> None:
    opponents = list(dict.fromkeys(point.opponent for own in points for point in own))
    title = "Learning curves: the mean across seeds, with its 95% interval"
    figure, panels = plots.new_panels(title, [f"against {name}" for name in opponents])
    for opponent, axes in zip(opponents, panels, strict=True):
        for cell, own, color in zip(cells, points, cycle(plots.COLORS)):
            plots.curve(axes, bands(own, opponent), color, label_of(cell)[:70])
        shares = {point.even_share for own in points for point in own if point.opponent == opponent}
        plots.win_rate_axes(axes, "decisions", shares)
    plots.legend_below(figure)
    plots.save(figure, path)
