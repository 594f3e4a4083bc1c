"""Two cores beside one, and what checkpoints cost: `python -m benchmarks.workers`."""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks import processes
from benchmarks.results import markdown_table, write_page
from training.jobs import torch_threads
from training.learning.checkpoints import Checkpoints
from training.learning.workers import start_learner
from training.runs.launch import load_config

SHORT = {"steps": 700_000, "evaluation__opponents": "[]"}
ROUNDS = 3


class Split(NamedTuple):
    runs: int
    workers: int
    threads: int


SPLITS = {
    "one worker": Split(1, 1, 1),
    "one worker with two threads": Split(1, 1, 2),
    "two workers": Split(1, 2, 1),
    "two unrelated runs at once, summed": Split(2, 1, 1),
}


def rate(split: Split) -> float:
    def run(_: int) -> float:
        return processes.train("flip_ppo", workers=split.workers, threads=split.threads, **SHORT).rate

    with ThreadPoolExecutor(split.runs) as pool:
        return sum(pool.map(run, range(split.runs)))


def row(name: str, rates: list[float], alone: list[float]) -> list[str]:
    ratios = sorted(own / one for own, one in zip(rates, alone, strict=True))
    spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
    return [name, f"{statistics.median(rates):,.0f}", f"**{statistics.median(ratios):.2f}**", spread]


def checkpoint_share() -> tuple[float, float]:
    """The seconds that one checkpoint of `flip_ppo` takes, and their share of the time between two."""
    config, times = load_config("flip_ppo", None)[0], []
    learner = start_learner(config)
    with torch_threads(1), tempfile.TemporaryDirectory() as folder:
        for _ in range(5):
            learner.advance()
            started = time.perf_counter()
            Checkpoints(Path(folder), 3).write(learner.steps, learner.state_dict())
            times.append(time.perf_counter() - started)
    learner.close()
    return statistics.median(times), statistics.median(times) / config.checkpoints.seconds


if __name__ == "__main__":
    rates: dict[str, list[float]] = {name: [] for name in SPLITS}
    for _ in range(ROUNDS):
        for name, split in SPLITS.items():
            rates[name].append(rate(split))
    seconds, share = checkpoint_share()
    write_page(
        "workers",
        "Cores and checkpoints",
        f"A rate is the median of the updates in {SHORT['steps']:,} decisions of `flip_ppo`. The splits take turns for {ROUNDS} rounds. Unrelated runs never wait for each other, so they show the most that this machine's second core can give. The kernels of `cards` use one thread.",
        markdown_table(
            ["split", "decisions a second", "ratio", "range"],
            [row(name, found, rates["one worker"]) for name, found in rates.items()],
        ),
        f"A checkpoint of `flip_ppo` takes {1000 * seconds:.0f} ms, which is {share:.1%} of the run's time.",
    )
