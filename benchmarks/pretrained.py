"""The strength and the learning curves of the shipped networks: `python -m benchmarks.pretrained [FOLDER]`.

FOLDER holds a run of each `pretrained_v1_*` config under the config's name. Those that it lacks are trained.
"""

import csv
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

import agents
import uno_env
from agents.pretrained import files_of
from benchmarks.results import RESULTS, markdown_table, measured, write_page, write_rows
from training.console.progress import clock
from training.jobs import torch_threads
from training.outputs import plots
from training.train import train

GAMES = 20_000
OPPONENTS = ("random", "heuristic", "rlcard", "pretrained-v0")
TABLES = [(name, players) for players in (2, 4) for name in ("classic", "casual", "flip", "your_call")]


def _train(run: Path) -> None:
    if not run.exists():
        train(run.name, run, progress=False)


def _curve(name: str, run: Path) -> list[dict[str, Any]]:
    with (run / "metrics.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["win_rate/heuristic"]]
    return [
        {
            "network": name,
            "steps": int(float(row["steps"])),
            "heuristic": round(float(row["win_rate/heuristic"]), 4),
        }
        for row in rows
    ]


def _plot(curves: list[dict[str, Any]]) -> None:
    figure = Figure(figsize=(10, 5), dpi=90, layout="constrained")
    for axes, name in zip(figure.subplots(2, 3).flat, files_of(), strict=True):
        rows, players = [row for row in curves if row["network"] == name], 2 if name.endswith("2p") else 4
        axes.plot(
            *([row[column] for row in rows] for column in ("steps", "heuristic")), color=plots.COLORS[0]
        )
        axes.axhline(1 / players, color="grey", linestyle=":")
        axes.set(title=f"{name}, with {players} seats", xlabel="decisions", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    plots.save(figure, RESULTS / "curves.png")


def _win_rates(table: tuple[str, int]) -> list[str]:
    game = uno_env.load_game(table[0], players=table[1])
    with torch_threads(1):
        rates = [
            measured("pretrained-v1", one, game, GAMES) if agents.load(one).plays(game) else ""
            for one in OPPONENTS
        ]
    return [f"`{game.name}`", str(game.players), *rates]


def _cost(name: str, run: Path) -> list[str]:
    summary, size = (
        json.loads((run / "summary.json").read_text()),
        files_of()[name].stat().st_size,
    )
    return [f"`{name}`", f"{summary['steps'] / 1e6:.0f} M", clock(summary["seconds"]), f"{size / 1e6:.2f}"]


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else RESULTS / "runs"
    runs = {name: folder / f"pretrained_v1_{name}" for name in files_of()}
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(_train, runs.values()))
        rows = list(pool.map(_win_rates, TABLES))
    curves = [row for name, run in runs.items() for row in _curve(name, run)]
    write_rows("curves.csv", curves)
    _plot(curves)
    write_page(
        "pretrained",
        "The shipped networks",
        f"Each win rate is that of `pretrained-v1` in one seat against copies of the opponent, over {GAMES:,} games, with a 95% interval. The deals played no part in training or tuning, and nor did `rlcard` or `pretrained-v0`. [Other rules](rule_sets.md) have a page of their own.",
        markdown_table(["game", "seats", *(f"against `{one}`" for one in OPPONENTS)], rows),
        "## Training",
        "Each network is the last policy of one run of the config `pretrained_v1_NAME`, on one core, while the other core was busy. Fitting the value takes up to three minutes more.",
        markdown_table(["network", "decisions", "minutes", "MB"], [_cost(*one) for one in runs.items()]),
        "![Win rates against heuristic during training](curves.png)",
        "The curves are the runs' own evaluations against `heuristic`, on 1,000 other deals. The dotted line is the even share, and [curves.csv](curves.csv) has the points.",
    )


if __name__ == "__main__":
    main()
