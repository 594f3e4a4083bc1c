"""What can be measured only on a whole process: start-up, memory and training."""

import contextlib
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    gigabytes: float
    """The peak of the resident memory, summed over the process and its children."""


def python(*arguments: str, watch_memory: bool = False, **environment: str) -> Cost:
    started, peak = time.perf_counter(), 0
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with psutil.Popen([sys.executable, *arguments], env={**os.environ, **environment}, **quiet) as process:
        while watch_memory and process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in [process, *process.children(True)]))
            time.sleep(0.2)
    if process.returncode:
        raise RuntimeError(f"python {' '.join(arguments)} failed")
    return Cost(time.perf_counter() - started, peak / 1e9)


def start_up() -> tuple[float, float]:
    """Seconds to import and deal with a warm cache, and to import numba and pettingzoo alone."""
    codes = ("import uno_env; uno_env.env('flip').reset()", "import numba, pettingzoo")
    # An installed package has its bytecode, so the first round may write ours.
    times = [[python("-c", code, PYTHONDONTWRITEBYTECODE="").seconds for code in codes] for _ in range(6)]
    ours, theirs = (sorted(column)[2] for column in zip(*times[1:], strict=True))
    return ours, theirs


def first_compilation() -> float:
    code = "import uno_env; b = uno_env.batch('flip'); b.reset(); b.step(b.random_actions())"
    with tempfile.TemporaryDirectory() as cache:
        return python("-c", code, NUMBA_CACHE_DIR=cache).seconds


class Run(NamedTuple):
    rows: list[dict[str, float]]
    summary: dict[str, Any]
    cost: Cost
    plot: bytes

    @property
    def rate(self) -> float:
        """The median of the updates' decisions a second."""
        rates = sorted(row["steps_per_second"] for row in self.rows[1:])
        return rates[len(rates) // 2]

    def seconds_to(self, opponent: str, win_rate: float) -> float | None:
        return next(
            (row["seconds"] for row in self.rows if row.get(f"win_rate/{opponent}", 0) >= win_rate), None
        )


def _train(config: str, out: str, settings: dict[str, Any]) -> Cost:
    flags = [
        word for key, value in settings.items() for word in ("--set", f"{key.replace('__', '.')}={value}")
    ]
    return python("-m", "training.train", config, "--out", out, *flags, watch_memory=True)


def train(config: str, **settings: Any) -> Run:
    """A run of one update goes first, so that compiling counts towards neither time nor memory."""
    with tempfile.TemporaryDirectory() as trial, tempfile.TemporaryDirectory() as out:
        _train(config, trial, settings | {"steps": 1, "evaluation__games": 20, "evaluation__final_games": 20})
        cost = _train(config, out, settings)
        with Path(out, "metrics.csv").open() as file:
            rows = [{key: float(cell) for key, cell in row.items() if cell} for row in csv.DictReader(file)]
        return Run(
            rows,
            json.loads(Path(out, "summary.json").read_text()),
            cost,
            Path(out, "win_rate.png").read_bytes(),
        )
