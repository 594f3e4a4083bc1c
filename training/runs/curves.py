"""`win_rate.png`."""

from itertools import cycle
from pathlib import Path

from matplotlib.ticker import EngFormatter, PercentFormatter

from training.evaluation.duplicate import rotations
from training.outputs import plots
from training.runs.metrics import OPPONENT_METRICS, Row
from uno_env import Game


def plot_win_rates(rows: list[Row], opponents: list[str], game: Game, path: Path) -> None:
    figure, axes = plots.new_plot(f"Training on {game!r}"[:150])
    for name, color in zip(opponents, cycle(plots.COLORS)):
        measured = [row for row in rows if f"win_rate/{name}" in row]
        steps = [row["steps"] for row in measured]
        rate, low, high = ([row[f"{metric}/{name}"] for row in measured] for metric in OPPONENT_METRICS)
        axes.plot(steps, rate, color=color, marker=".", label=plots.literal(f"against {name}"))
        axes.fill_between(steps, low, high, color=color, alpha=0.2, linewidth=0)
    axes.axhline(1 / rotations(game), color="grey", linestyle="--", linewidth=1, label="even share")
    axes.set(xlabel="decisions", ylabel="win rate, with its 95% interval", ylim=(0, 1), xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="best", frameon=False)
    plots.save(figure, path)
