"""A sweep's learning curves: every evaluation of every run as one tidy table, and as bands across seeds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from training.outputs import plots
from training.outputs.folder import csv_cell, csv_text
from training.runs.metrics import OPPONENT_METRICS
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


def points_of(rows: list[dict[str, str]], seed: int, summary: dict[str, Any]) -> Iterator[Point]:
    """From the rows of a run's `metrics.csv`."""
    for opponent, final in summary["win_rates"].items():
        columns = [csv_cell(f"{metric}/{opponent}") for metric in OPPONENT_METRICS]
        for row in (row for row in rows if row[columns[0]]):
            rate, low, high = (float(row[column]) for column in columns)
            when = int(row["nominal_steps"]), int(row["steps"]), float(row["seconds"])
            yield Point(seed, opponent, *when, rate, low, high, final["even_share"])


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
