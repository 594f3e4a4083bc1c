"""PPO's defaults against a grid around them, and from finished weights: `python -m benchmarks.defaults`."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import fmean
from typing import Any

import torch

import training
from benchmarks.results import markdown_table, write_page
from training.learning.workers import start_learner
from training.runs.launch import load_config

GAMES, EVALUATION_GAMES = ("classic", "flip"), 6000
SEEDS = {100_000: 4, 1_000_000: 3, 10_000_000: 1}
"""By the run's length."""
CHANGES = [(None, 1), *product(("learning_rate", "rollout", "entropy"), (0.5, 2))]
TUNED_STEPS, TUNED_SEEDS = 400_000, 2


def win_rate(config: dict[str, Any], opponent: str) -> float:
    torch.set_num_threads(1)
    learner = start_learner(load_config(config, None)[0])
    while learner.steps < config["steps"]:
        learner.advance()
    return training.win_rate(learner.policy, opponent, config["game"], EVALUATION_GAMES).win_rate


def changed(game: str, steps: int, key: str | None, factor: float) -> dict[str, Any]:
    config: dict[str, Any] = {"game": game, "steps": steps}
    return config | {"ppo": {key: factor * getattr(load_config(config, None)[0].ppo, key)}} if key else config


def main() -> None:
    with ProcessPoolExecutor(2) as pool:

        def runs(config: dict[str, Any], opponent: str, seeds: int) -> list[Any]:
            return [pool.submit(win_rate, config | {"seed": seed}, opponent) for seed in range(seeds)]

        start = {"steps": TUNED_STEPS, "network": {"weights": "pretrained"}}
        tuned = {game: runs(start | {"game": game}, "pretrained", TUNED_SEEDS) for game in GAMES}
        grid = {
            (game, steps): [
                runs(changed(game, steps, *change), "heuristic", SEEDS[steps]) for change in CHANGES
            ]
            for steps, game in product(SEEDS, GAMES)
        }
        rows = []
        for (game, steps), cells in grid.items():
            rates = [100 * fmean(run.result() for run in cell) for cell in cells]
            figures = [
                f"**{rates[0]:.1f}**",
                *(f"{rate:.1f}" for rate in rates[1:]),
                f"{max(rates) - rates[0]:.1f}",
            ]
            rows.append([f"`{game}`", f"{steps:,}", str(SEEDS[steps]), *figures])
            print(rows[-1], flush=True)
    changes = [f"`{key}` × {factor}" for key, factor in CHANGES[1:]]
    write_page(
        "defaults",
        "PPO's defaults against a grid",
        markdown_table(["game", "steps", "seeds", "defaults", *changes, "behind the best"], rows),
        f"A cell is the mean percentage of wins against `heuristic`, over {EVALUATION_GAMES:,} games a seed on the deals of seed 0. Each config names only the two-seat game and its steps, and so plays only itself. One setting changes at a time. The minibatch and the games follow the roll-out, and the final entropy follows the first. The defaults were chosen with other seeds and on other deals.",
        "## From finished weights",
        markdown_table(
            ["game", "wins against its start, by seed"],
            [[f"`{game}`", ", ".join(f"{run.result():.1%}" for run in own)] for game, own in tuned.items()],
        ),
        f"Each run has `network.weights: pretrained` and {TUNED_STEPS:,} steps, and then plays {EVALUATION_GAMES:,} games against `pretrained`. It takes its likeliest move, where the Flip network that it started from has a temperature of 0.5.",
    )


if __name__ == "__main__":
    main()
