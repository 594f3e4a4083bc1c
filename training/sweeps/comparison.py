"""A sweep's result: win rates with intervals across seeds, as a table and a plot."""

from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter
from scipy.special import stdtrit

from training.outputs import plots
from training.outputs.spreadsheets import csv_cell, csv_text
from uno_env.inputs.files import write_atomically


def across_seeds(rates: list[float]) -> dict[str, Any]:
    """The mean with Student's 95% interval. One seed says nothing of the spread, so it gets all of 0 to 1."""
    mean, count = float(np.mean(rates)), len(rates)
    half = float(stdtrit(count - 1, 0.975) * np.std(rates, ddof=1) / count**0.5) if count > 1 else 1.0
    return {"win_rate": mean, "low": max(mean - half, 0), "high": min(mean + half, 1), "by_seed": rates}


def label_of(cell: dict[str, Any]) -> str:
    return ", ".join(f"{key}={value}" for key, value in cell["settings"].items()) or "the config as it is"


def table(cells: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [label_of(cell), opponent, f"{rate['win_rate']:.1%}", f"{rate['low']:.1%} to {rate['high']:.1%}"]
        for cell in cells
        for opponent, rate in cell["win_rates"].items()
    ]
    return ["settings", "opponent", "win rate", "95% across seeds"], rows


def write_csv(cells: list[dict[str, Any]], path: Path) -> None:
    rows: list[list[Any]] = [
        [*map(csv_cell, cells[0]["settings"]), "opponent", "win_rate", "low", "high", "seeds"]
    ]
    for cell in cells:
        values = [
            value if isinstance(value, int | float) else csv_cell(str(value))
            for value in cell["settings"].values()
        ]
        for opponent, rate in cell["win_rates"].items():
            figures = [f"{rate[key]:.6g}" for key in ("win_rate", "low", "high")]
            rows.append([*values, csv_cell(opponent), *figures, len(rate["by_seed"])])
    write_atomically(path, csv_text(rows))


def plot(cells: list[dict[str, Any]], path: Path) -> None:
    figure, axes = plots.new_plot(
        "Win rates: each seed, and the mean with its 95% interval", (9, min(1.8 + 0.5 * len(cells), 100))
    )
    opponents = dict.fromkeys(name for cell in cells for name in cell["win_rates"])
    for place, (name, color) in enumerate(zip(opponents, cycle(plots.COLORS))):
        label: str | None = plots.literal(f"against {name}")
        for row, cell in enumerate(cells):
            if rate := cell["win_rates"].get(name):
                height = row + 0.4 * ((place + 0.5) / len(opponents) - 0.5)
                axes.plot([rate["low"], rate["high"]], [height] * 2, color=color)
                axes.plot(rate["win_rate"], height, "o", color=color, label=label)
                axes.plot(rate["by_seed"], [height] * len(rate["by_seed"]), "|", color=color)
                label = None
    axes.set_yticks(range(len(cells)), [plots.literal(label_of(cell))[:70] for cell in cells])
    axes.set_ylim(len(cells) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    if opponents:
        figure.legend(loc="outside lower center", ncols=len(opponents), frameon=False)
    plots.save(figure, path)
