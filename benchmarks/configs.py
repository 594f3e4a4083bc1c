"""Trains the short shipped configs, and publishes how strong they end: `python -m benchmarks.configs [NAME...]`."""

import json
import sys
from typing import Any

from benchmarks import processes
from benchmarks.results import RESULTS, markdown_table, percent_with_interval, write_page
from training.console.progress import clock
from training.settings.sources import shipped

FOLDER = RESULTS / "configs"
PLOTTED = "flip_ppo"


def keep(name: str, run: processes.Run) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    summary = run.summary | {"seconds": round(run.cost.seconds)}
    (FOLDER / f"{name}.json").write_text(json.dumps(summary, indent=1) + "\n")
    if name == PLOTTED:
        (FOLDER / f"{name}.png").write_bytes(run.plot)


def _row(name: str, summary: dict[str, Any]) -> list[str]:
    rates = [summary["win_rates"][opponent] for opponent in ("random", "heuristic")]
    sizes = [f"{summary['steps'] / 1e6:.2g} M", clock(summary["seconds"]), f"{rates[0]['games']:,}"]
    return [f"`{name}`", *sizes, *map(percent_with_interval, rates), f"{rates[0]['even_share']:.0%}"]


def publish() -> None:
    columns = [
        "config",
        "decisions",
        "minutes",
        "games",
        "against `random`",
        "against `heuristic`",
        "even share",
    ]
    write_page(
        "configs",
        "What the shipped configs reach",
        "Each row is one run of `python -m training.train NAME`, measured on deals that played no part in training or tuning, with 95% intervals. The time is the whole command's, with the kernels already compiled.",
        markdown_table(
            columns, [_row(file.stem, json.loads(file.read_text())) for file in sorted(FOLDER.glob("*.json"))]
        ),
        f"![The win rates of {PLOTTED} during training](configs/{PLOTTED}.png)",
    )


if __name__ == "__main__":
    for config in sys.argv[1:] or [
        name for name in shipped() if not name.startswith(("tournament", "pretrained", "flip_gpu"))
    ]:
        keep(config, processes.train(config))
    publish()
