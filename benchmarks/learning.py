"""The short recipes, over three seeds: `python -m benchmarks.learning`.

Leave the machine idle for as long as five runs of `flip_ppo` take.
"""

from statistics import fmean
from typing import Any, NamedTuple

import agents
import training
import uno_env
from benchmarks import configs, processes
from benchmarks.results import markdown_table, write_page

SEEDS = (0, 1, 2)
GAMES_AGAINST_PRETRAINED = 4000
SHORT = {
    "steps": 1_100_000,
    "ppo.rollout": 8192,
    "ppo.minibatch": 2048,
    "ppo.learning_rate": 0.012,
    "ppo.warmup": 100_000,
}
"""With these, `flip_ppo` gets as far as it can in a fifth of the decisions."""

METHOD = f"""Each row is the mean of the seeds {SEEDS}, and a bracket holds the least and the greatest. The recipes take turns on \
two otherwise idle cores. Learning time counts the updates alone, and the whole command adds start-up, evaluations and \
checkpoints. Each policy plays 20,000 games against `heuristic` and {GAMES_AGAINST_PRETRAINED:,} against `pretrained-v0`, on the \
deals of seed 0. The recipes were tuned on other deals, and no run trained or was tuned against `pretrained-v0`. The short run sets \
{", ".join(f"`{key}={value}`" for key, value in SHORT.items())}."""


class Recipe(NamedTuple):
    label: str
    config: str
    settings: dict[str, Any]


class Trial(NamedTuple):
    learning_seconds: float
    whole_seconds: float
    against_heuristic: float
    against_pretrained: float


RECIPES = [
    Recipe("`flip_ppo`, a short run", "flip_ppo", SHORT),
    Recipe("`flip_ppo`", "flip_ppo", {}),
    Recipe("`classic_ppo`", "classic_ppo", {}),
]


def trial(recipe: Recipe, seed: int) -> Trial:
    run = processes.train(recipe.config, seed=seed, **recipe.settings)
    if seed == 0 and not recipe.settings:
        configs.keep(recipe.config, run)
    game = uno_env.load_game(run.summary["game"]["name"])
    return Trial(
        run.learning_seconds,
        run.cost.seconds,
        run.summary["win_rates"]["heuristic"]["win_rate"],
        training.win_rate(run.agent, agents.load("pretrained-v0"), game, GAMES_AGAINST_PRETRAINED).win_rate,
    )


def _percent(rates: list[float]) -> str:
    return f"**{fmean(rates):.1%}** ({100 * min(rates):.1f} to {100 * max(rates):.1f})"


def _row(label: str, own: list[Trial]) -> list[str]:
    return [
        label,
        f"{fmean(one.learning_seconds for one in own):.0f} s",
        f"{fmean(one.whole_seconds for one in own):.0f} s",
        _percent([one.against_heuristic for one in own]),
        _percent([one.against_pretrained for one in own]),
    ]


if __name__ == "__main__":
    trials: dict[str, list[Trial]] = {recipe.label: [] for recipe in RECIPES}
    for seed in SEEDS:
        for recipe in RECIPES:
            trials[recipe.label].append(trial(recipe, seed))
            print(recipe.label, trials[recipe.label][-1], flush=True)
    columns = ["recipe", "learning time", "whole command", "against `heuristic`", "against `pretrained-v0`"]
    rows = [_row(label, own) for label, own in trials.items()]
    write_page("learning", "How fast it learns", markdown_table(columns, rows), METHOD)
    configs.publish()
