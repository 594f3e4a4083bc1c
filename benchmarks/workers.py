"""Two cores beside one, and what checkpoints cost: `python -m benchmarks.workers`."""

import statistics
import tempfile
import time
from pathlib import Path

from benchmarks import processes
from benchmarks.results import markdown_table, write_page
from training.jobs.threads import torch_threads
from training.learning.checkpoints import Checkpoints
from training.learning.workers import start_learner
from training.runs.launch import load_config

SHORT = {"steps": 1e6, "evaluation__opponents": "[]"}
SPLITS = [(1, 1), (1, 2), (2, 1)]
"""Workers, and the threads of each."""


def checkpoint_share() -> tuple[float, float]:
    """The seconds that one checkpoint of `flip_ppo` takes, and their share of the time between two."""
    config, times = load_config("flip_ppo", None)[0], []
    learner = start_learner(config)
    with torch_threads(1), tempfile.TemporaryDirectory() as folder:
        for _ in range(5):
            learner.update()
            started = time.perf_counter()
            Checkpoints(Path(folder), 3).write(learner.steps, learner.state_dict())
            times.append(time.perf_counter() - started)
    learner.close()
    return statistics.median(times), statistics.median(times) / config.checkpoints.seconds


if __name__ == "__main__":
    rates = [
        processes.train("flip_ppo", workers=workers, threads=threads, **SHORT).rate
        for workers, threads in SPLITS
    ]
    seconds, share = checkpoint_share()
    write_page(
        "workers",
        "Cores and checkpoints",
        "The median rate of the updates in a million decisions of `flip_ppo`, one run after the other.",
        markdown_table(
            ["workers", "threads each", "decisions a second", "ratio"],
            [
                [*map(str, split), f"{rate:,.0f}", f"{rate / rates[0]:.2f}"]
                for split, rate in zip(SPLITS, rates, strict=True)
            ],
        ),
        f"A checkpoint of `flip_ppo` takes {1000 * seconds:.0f} ms, which is {share:.1%} of the run's time.",
    )
