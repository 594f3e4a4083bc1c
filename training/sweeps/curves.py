"""A sweep's learning curves: every evaluation of every run as tidy tables, and as bands across seeds."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import EngFormatter

from training.outputs import plots
from training.outputs.folder import csv_cell, csv_text
from training.runs.metrics import OPPONENT_METRICS
from training.sweeps.comparison import across_seeds, label_of, setting_cells
from uno_env.inputs.files import write_atomically

Cells = list[dict[str, Any]]
Point = dict[str, Any]
WHEN = ["nominal_steps", "steps", "seconds"]
OF_A_WIN_RATE = ["seed", "opponent", *WHEN, "win_rate", "low", "high", "even_share", "learning_seconds"]
OF_EXPLOITABILITY = ["seed", *WHEN, "learning_seconds", "exploitability"]


class Run(NamedTuple):
    seed: int
    summary: dict[str, Any]
    evaluations: list[dict[str, str]]
    """Those rows of its `metrics.csv`."""

    def win_rates(self, opponent: str) -> Iterator[Point]:
        if final := self.summary["win_rates"].get(opponent):
            columns = [csv_cell(f"{metric}/{opponent}") for metric in OPPONENT_METRICS]
            for point in self._points(dict(zip(("win_rate", "low", "high"), columns, strict=True))):
                yield point | {"opponent": csv_cell(opponent), "even_share": final["even_share"]}

    def exploitabilities(self) -> Iterator[Point]:
        return self._points({"exploitability": "exploitability"})

    def _points(self, columns: dict[str, str]) -> Iterator[Point]:
        for row in self.evaluations:
            if all(row.get(column) for column in columns.values()):
                steps = {name: int(row[name]) for name in ("nominal_steps", "steps")}
                times = {name: float(row[name]) for name in ("seconds", "learning_seconds")}
                figures = {key: float(row[column]) for key, column in columns.items()}
                yield {"seed": self.seed} | steps | times | figures


def write(cells: Cells, runs: list[list[Run]], folder: Path) -> None:
    """`runs` are by cell and seed."""
    opponents = list(dict.fromkeys(name for cell in cells for name in cell["win_rates"]))
    rates = [[point for run in own for name in opponents for point in run.win_rates(name)] for own in runs]
    exact = [[point for run in own for point in run.exploitabilities()] for own in runs]
    _write_csv(cells, rates, OF_A_WIN_RATE, folder / "curves.csv")
    names = [f"against {name}, with the 95% interval" for name in opponents]
    names += ["exploitability, with the seeds' range"] * any(exact)
    figure, panels = plots.new_panels("Learning curves: the mean across seeds", names)
    for opponent, axes in zip(opponents, panels, strict=False):
        against = [[point for point in own if point["opponent"] == csv_cell(opponent)] for own in rates]
        _plot_win_rates(cells, against, axes)
    if any(exact):
        _write_csv(cells, exact, OF_EXPLOITABILITY, folder / "exploitability.csv")
        _plot_exploitability(cells, exact, panels[-1])
    plots.legend_below(figure)
    plots.save(figure, folder / "curves.png")


def _write_csv(cells: Cells, points: list[list[Point]], columns: list[str], path: Path) -> None:
    rows = [
        [*setting_cells(cell), *(point[column] for column in columns)]
        for cell, own in zip(cells, points, strict=True)
        for point in own
    ]
    write_atomically(path, csv_text([[*map(csv_cell, cells[0]["settings"]), *columns], *rows]))


def _by_steps(points: list[Point]) -> dict[int, list[Point]]:
    seeds = defaultdict(list)
    for point in points:
        seeds[point["nominal_steps"]].append(point)
    return dict(sorted(seeds.items()))


def _plot_win_rates(cells: Cells, points: list[list[Point]], axes: Axes) -> None:
    for cell, own, color in zip(cells, points, cycle(plots.COLORS)):
        bands = {steps: across_seeds(seeds) for steps, seeds in _by_steps(own).items()}
        plots.curve(axes, bands, color, label_of(cell)[:70])
    plots.win_rate_axes(axes, "decisions", {point["even_share"] for own in points for point in own})


def _plot_exploitability(cells: Cells, points: list[list[Point]], axes: Axes) -> None:
    """Student's interval often reaches below 0, which a logarithmic axis cannot show."""
    for cell, own, color in zip(cells, points, cycle(plots.COLORS)):
        seeds = {steps: [point["exploitability"] for point in its] for steps, its in _by_steps(own).items()}
        bands = {steps: plots.span(values) for steps, values in seeds.items()}
        plots.curve(axes, bands, color, label_of(cell)[:70], "mean")
    axes.set_yscale("symlog", linthresh=1e-3)
    axes.set(xlabel="decisions", ylabel="exploitability")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
