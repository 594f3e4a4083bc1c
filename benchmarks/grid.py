"""PPO's defaults against a grid around them: `python -m benchmarks.grid`."""

from concurrent.futures import Future, ProcessPoolExecutor
from itertools import product
from statistics import fmean

from benchmarks.defaults import EVALUATION_GAMES, GAMES, Result, Settings, run
from benchmarks.results import markdown_table, write_page
from training.runs.launch import load_config

SEEDS = {10_000_000: 1, 1_000_000: 3, 100_000: 4}
"""By the run's length."""
CHANGES = list(product(("learning_rate", "rollout", "entropy"), (0.5, 2)))

METHOD = f"""Each run has two seats and plays only itself. A cell is the mean percentage of wins against `heuristic`, over {EVALUATION_GAMES:,} games \
on the deals of seed 0. The defaults were chosen with other seeds, though a poor Flip cell here led to the cap on the rate. One setting changes at a time. The minibatch and the games follow \
the roll-out, and the final entropy follows the first."""


def grid_around(config: Settings) -> list[Settings]:
    usual = load_config(config, None)[0].ppo
    return [config, *(config | {"ppo": {key: factor * getattr(usual, key)}} for key, factor in CHANGES)]


def _row(game: str, steps: int, cells: list[list[Future[Result]]]) -> list[str]:
    usual, *others = (100 * fmean(one.result().figure for one in cell) for cell in cells)
    figures = [f"**{usual:.1f}**", *(f"{rate:.1f}" for rate in others), f"{max(usual, *others) - usual:.1f}"]
    return [f"`{game}`", f"{steps:,}", str(SEEDS[steps]), *figures]


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        grid = {
            (game, steps): [
                [pool.submit(run, config | {"seed": seed}, "heuristic") for seed in range(SEEDS[steps])]
                for config in grid_around({"game": game, "steps": steps})
            ]
            for steps, game in product(SEEDS, GAMES)
        }
    changes = [f"`{key}` × {factor}" for key, factor in CHANGES]
    columns = ["game", "steps", "seeds", "defaults", *changes, "behind the best"]
    rows = [_row(*place, cells) for place, cells in sorted(grid.items())]
    write_page("grid", "PPO's defaults against a grid", markdown_table(columns, rows), METHOD)
