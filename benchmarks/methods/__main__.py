"""Compares ways to train, at equal budgets: `python -m benchmarks.methods`."""

import statistics
import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.methods import trial
from benchmarks.results import markdown_table, write_page, write_rows

GAMES, SEEDS = ("flip", "classic"), range(3)
COLUMNS = {
    "random": "against `random`",
    "heuristic": "against `heuristic`",
    "base": "against the base",
    "response": "a best response wins",
}


def measure() -> list[dict[str, Any]]:
    rows = []
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(2) as pool:
        for method in trial.METHODS:
            runs = [pool.submit(trial.run, method, *run, Path(scratch)) for run in product(GAMES, SEEDS)]
            for run in runs:
                rows.append(run.result())
                print(rows[-1], flush=True)
    return rows


def _table(rows: list[dict[str, Any]]) -> str:
    lines = []
    for method in trial.METHODS:
        runs = [row for row in rows if row["method"] == method]
        rates = [[100 * float(run[column]) for run in runs] for column in COLUMNS]
        shown = [f"{statistics.mean(rate):.1f} ± {statistics.stdev(rate):.1f}" for rate in rates]
        lines.append([method, f"{statistics.mean(float(run['seconds']) for run in runs):.0f}", *shown])
    return markdown_table(["method", "seconds", *COLUMNS.values()], lines)


def publish(rows: list[dict[str, Any]]) -> None:
    write_rows("methods.csv", rows)
    tables = [f"## `{game}`\n\n{_table([row for row in rows if row['game'] == game])}" for game in GAMES]
    write_page(
        "methods",
        "Ways to train",
        f"Each run has two seats and {trial.STEPS:,} decisions. The base meets itself, `heuristic` and `random` as 2 : 2 : 1, with an entropy bonus that falls from 0.02 to 0.004. Each other row changes one thing. Cells are win rates in percent: the mean of {len(SEEDS)} seeds ± their standard deviation. [methods.csv](methods.csv) has every run. Seconds are one core's, for the training alone, and vary by a fifth with the machine's load.",
        f"A run plays {trial.GAMES:,} games against each scripted agent, and {trial.PEER_GAMES:,} against the base's network of the same seed. The best response starts as a copy of the run, trains against it for {trial.RESPONSE_STEPS:,} decisions, and plays it {trial.PEER_GAMES:,} times; lower is better.",
        *tables,
    )


if __name__ == "__main__":
    publish(measure())
