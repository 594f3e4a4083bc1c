"""`win_rate.png`."""

from itertools import cycle
from pathlib import Path

from training.evaluation.duplicate import rotations
from training.outputs import plots
from training.runs.metrics import OPPONENT_METRICS, Row
from uno_env import Game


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
    plots.win_rate_axes(axes, "decisions", [1 / rotations(game)])
    axes.set_ylabel("win rate, with its 95% interval")
    axes.legend(loc="best", frameon=False)
    plots.save(figure, path)
