"""The strength and the learning curves of the shipped networks: `python -m benchmarks.pretrained [FOLDER]`.

FOLDER holds a run of each `pretrained_*` config under the config's name. Those that it lacks are trained.
"""

import csv
import json
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

import uno_env
from agents.pretrained import FOLDER, SHIPPED
from benchmarks.results import RESULTS, markdown_table, measured, write_page, write_rows
from training.console.progress import clock
from training.outputs import plots
from training.train import train

GAMES = 40_000
OPPONENTS = ("random", "heuristic")


def _train(run: Path) -> None:
    if not run.exists():
        train(run.name, run, progress=False)


def _curve(name: str, run: Path) -> list[dict[str, Any]]:
    with (run / "metrics.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["win_rate/random"]]
    return [
        {"network": name, "steps": int(float(row["steps"]))}
        | {opponent: round(float(row[f"win_rate/{opponent}"]), 4) for opponent in OPPONENTS}
        for row in rows
    ]


def _plot(curves: list[dict[str, Any]]) -> None:
    figure = Figure(figsize=(10, 5), dpi=90, layout="constrained")
    *panels, key = figure.subplots(2, 3).flat
    for axes, (name, (_, players)) in zip(panels, SHIPPED.items(), strict=True):
        rows = [row for row in curves if row["network"] == name]
        for opponent, color, style in zip(OPPONENTS, plots.COLORS, ("-", "-."), strict=False):
            steps, rates = ([row[column] for row in rows] for column in ("steps", opponent))
            axes.plot(steps, rates, style, color=color, label=f"against {opponent}")
        axes.axhline(1 / players, color="grey", linestyle=":", label="even share")
        axes.set(title=name, xlabel="decisions", xlim=(0, None))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    key.axis("off")
    key.legend(*panels[0].get_legend_handles_labels(), loc="center", frameon=False)
    plots.save(figure, RESULTS / "curves.png")


def _row(name: str, run: Path) -> list[str]:
    game = uno_env.load_game(SHIPPED[name][0], players=SHIPPED[name][1])
    summary, size = (
        json.loads((run / "summary.json").read_text()),
        (FOLDER / f"{name}.safetensors").stat().st_size,
    )
    rates = [measured("pretrained", opponent, game, GAMES) for opponent in OPPONENTS]
    rates.append(measured("pretrained", "rlcard", game, GAMES) if name.startswith("classic") else "")
    cost = [f"{summary['steps'] / 1e6:.0f} M", clock(summary["seconds"]), f"{size / 1e6:.2f}"]
    return [f"`{name}`", *rates, f"{1 / game.players:.0%}", *cost]


def main() -> None:
    folder = Path(sys.argv[1]) if sys.argv[1:] else RESULTS / "runs"
    runs = {name: folder / f"pretrained_{name}" for name in SHIPPED}
    with ProcessPoolExecutor(2) as pool:
        list(pool.map(_train, runs.values()))
        rows = list(pool.map(_row, runs, runs.values()))
    curves = [row for name, run in runs.items() for row in _curve(name, run)]
    write_rows("curves.csv", curves)
    _plot(curves)
    columns = [f"against `{opponent}`" for opponent in (*OPPONENTS, "rlcard")]
    write_page(
        "pretrained",
        "The shipped networks",
        f"Each win rate is `pretrained-v0`'s over {GAMES:,} games, with a 95% interval, on deals that played no part in training or tuning. `rlcard` played no part in either. Each network is the last policy of one run of the config `pretrained_NAME`, on one core, while the other core was busy.",
        markdown_table(["network", *columns, "even share", "decisions", "minutes", "MB"], rows),
        "![Win rates during training](curves.png)",
        "The curves are the runs' own evaluations, on other deals. [curves.csv](curves.csv) has their points.",
    )


if __name__ == "__main__":
    main()
