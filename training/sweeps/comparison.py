"""A sweep's result: win rates with intervals across seeds, as a table and a plot."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter
from scipy.special import stdtrit

from training.outputs import plots
from training.outputs.folder import csv_cell, csv_text
from training.sweeps.plan import ARM
from uno_env.core.structs import Array
from uno_env.inputs.files import write_atomically


def student(values: Sequence[float] | Array) -> dict[str, Any]:
    """The `mean` over seeds, and Student's 95% interval. With one seed, `low` and `high` are None."""
    mean, count = float(np.mean(values)), len(values)
    if count == 1:
        return {"mean": mean, "low": None, "high": None}
    half = float(stdtrit(count - 1, 0.975) * np.std(values, ddof=1) / count**0.5)
    return {"mean": mean, "low": mean - half, "high": mean + half}


def across_seeds(runs: list[dict[str, Any]]) -> dict[str, Any]:
    """The runs' mean win rate, with its interval. One run keeps its own, over deals."""
    rates = [run["win_rate"] for run in runs]
    found = student(rates)
    bounds = found if len(runs) > 1 else runs[0]
    return {
        "win_rate": found["mean"],
        "low": max(bounds["low"], 0),
        "high": min(bounds["high"], 1),
        "by_seed": rates,
        "even_share": runs[0]["even_share"],
    }


def finals(summaries: list[dict[str, Any]]) -> dict[str, Any]:
    """Across the runs of one cell."""
    rates = [summary["win_rates"] for summary in summaries]
    found: dict[str, Any] = {
        "win_rates": {name: across_seeds([own[name] for own in rates]) for name in rates[0]}
    }
    if all("exploitability" in summary for summary in summaries):
        values = [summary["exploitability"] for summary in summaries]
        found["exploitability"] = student(values) | {"by_seed": values}
    return found


def label_of(cell: dict[str, Any]) -> str:
    return (
        ", ".join(value if key == ARM else f"{key}={value}" for key, value in cell["settings"].items())
        or "the config as it is"
    )


def setting_cells(cell: dict[str, Any]) -> list[Any]:
    values = cell["settings"].values()
    return [value if isinstance(value, int | float) else csv_cell(str(value)) for value in values]


def table(cells: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    rows = [
        [
            label_of(cell),
            opponent,
            f"{rate['win_rate']:.1%}",
            f"{rate['low']:.1%} to {rate['high']:.1%}",
            f"{rate['even_share']:.1%}",
        ]
        for cell in cells
        for opponent, rate in cell["win_rates"].items()
    ]
    interval = "95% across seeds" if len(cells[0]["runs"]) > 1 else "95% of this one run"
    return ["settings", "opponent", "win rate", interval, "even share"], rows


def write_csv(cells: list[dict[str, Any]], path: Path) -> None:
    columns = ["opponent", "win_rate", "low", "high", "seeds", "even_share"]
    rows: list[list[Any]] = [[*map(csv_cell, cells[0]["settings"]), *columns]]
    for cell in cells:
        for opponent, rate in cell["win_rates"].items():
            figures = (f"{(rate | {'seeds': len(cell['runs'])})[key]:.6g}" for key in columns[1:])
            rows.append([*setting_cells(cell), csv_cell(opponent), *figures])
    write_atomically(path, csv_text(rows))


def plot(cells: list[dict[str, Any]], path: Path) -> None:
    figure, axes = plots.new_plot(
        "Win rates: each seed, and the mean with its 95% interval", (9, min(1.8 + 0.5 * len(cells), 100))
    )
    opponents = dict.fromkeys(name for cell in cells for name in cell["win_rates"])
    for place, (name, color) in enumerate(zip(opponents, cycle(plots.COLORS))):
        label = plots.literal(f"against {name}")
        for row, cell in enumerate(cells):
            if rate := cell["win_rates"].get(name):
                height = row + 0.4 * ((place + 0.5) / len(opponents) - 0.5)
                axes.plot([rate["low"], rate["high"]], [height] * 2, color=color)
                axes.plot(rate["win_rate"], height, "o", color=color, label=label)
                axes.plot(rate["by_seed"], [height] * len(rate["by_seed"]), "|", color=color)
                axes.plot(
                    [rate["even_share"]] * 2, [row - 0.5, row + 0.5], "--", color="grey", label="even share"
                )
    axes.set_yticks(range(len(cells)), [plots.literal(label_of(cell))[:70] for cell in cells])
    axes.set_ylim(len(cells) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    plots.legend_below(figure)
    plots.save(figure, path)
