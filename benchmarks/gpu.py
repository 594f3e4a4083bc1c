"""A GPU beside a CPU core, for a small and a large network: `python -m benchmarks.gpu`."""

import torch

from benchmarks import processes
from benchmarks.results import markdown_table, percent_with_interval, write_page

BATCHES = {"ppo.games": 8192, "ppo.rollout": 65_536, "ppo.minibatch": 8192}
LEARNING_RATES = {128: 0.005, 1024: 0.002}
"""By the network's width."""
ON_THE_GPU, ON_THE_CPU = 12_000_000, 200_000
"""Decisions. Those on the CPU serve only to time it."""


def row(width: int) -> list[str]:
    settings = BATCHES | {"workers": 1, "network.width": width, "ppo.learning_rate": LEARNING_RATES[width]}
    cpu = processes.train("flip_ppo", **settings, steps=ON_THE_CPU, evaluation__opponents="[]")
    gpu = processes.train("flip_ppo", **settings, steps=ON_THE_GPU, device="cuda")
    rates = [f"{cpu.rate:,.0f}", f"{gpu.rate:,.0f}", f"**{gpu.rate / cpu.rate:.1f}**"]
    strength = percent_with_interval(gpu.summary["win_rates"]["heuristic"])
    return [f"{width:,}", f"{LEARNING_RATES[width]}", *rates, strength]


if __name__ == "__main__":
    columns = ["width", "learning rate", "a second on a core", "on the GPU", "ratio", "against `heuristic`"]
    flags = ", ".join(f"`{key}={value}`" for key, value in BATCHES.items())
    write_page(
        "gpu",
        "Training on a GPU",
        f"Each row is `flip_ppo` with one worker and {flags}, on an {torch.cuda.get_device_name()}. A rate is the median of the updates' decisions a second, and the games always run on one core. The win rate is that of one run of {ON_THE_GPU:,} decisions on the GPU, over 20,000 games.",
        markdown_table(columns, [row(width) for width in LEARNING_RATES]),
    )
