"""Every learner at equal time, over three seeds: `python -m benchmarks.learners`."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from statistics import fmean
from typing import Any

import training
from benchmarks.results import RESULTS, markdown_table, percent_with_interval, write_page, write_rows
from benchmarks.timed_training import RECIPES, trained
from training.outputs import plots

GAMES = {"classic": "classic", "flip": "Flip", "your_call": "Your Call"}
SEEDS, MARKS, OPPONENTS = range(3), (2, 5, 10, 20, 30), ("random", "heuristic")
CURVE_GAMES, FINAL_GAMES = 1000, 6000

METHOD = f"""Each run has two seats and {MARKS[-1]} seconds of one core, evaluations aside, and its schedules are stretched to end \
then. A cell is the mean of {len(SEEDS)} seeds, and a bracket or a band holds the least and the greatest. The last policy plays \
{FINAL_GAMES:,} games against each opponent, and each earlier point {CURVE_GAMES:,}, on the deals of seed 0. \
[learners.csv](learners.csv) has every point.

All but `sb3` have the defaults for the steps that fit into that time, and the same network: `cards` in UNO and `lines` in Your Call. They \
meet themselves, `heuristic` and `random` as 6 : 3 : 1. `sb3` has the settings of `flip_sb3`, with its own network. \
`mmd` and `nfsp` sample their average policies, and the others take their best move. Those two aim at an equilibrium, not at beating these \
opponents."""


def run(game: str, name: str, seed: int) -> list[dict[str, Any]]:
    rows = []
    for seconds, learner in zip(MARKS, trained(name, {"game": game, "seed": seed}, MARKS), strict=True):
        row = {"game": game, "learner": name, "seed": seed, "seconds": seconds, "steps": learner.steps}
        for opponent in OPPONENTS:
            games = FINAL_GAMES if seconds == MARKS[-1] else CURVE_GAMES
            row[opponent] = round(training.win_rate(learner.policy, opponent, game, games).win_rate, 4)
        rows.append(row)
    print(rows[-1], flush=True)
    return rows


def _band(rows: list[dict[str, Any]], column: str) -> dict[str, float]:
    rates = [row[column] for row in rows]
    return {"win_rate": fmean(rates), "low": min(rates), "high": max(rates)}


def publish(rows: list[dict[str, Any]]) -> None:
    seeds = defaultdict(list)
    for row in rows:
        seeds[row["game"], row["learner"], row["seconds"]].append(row)
    panels = list(product(OPPONENTS, GAMES))
    names = [f"{GAMES[game]}, against {opponent}" for opponent, game in panels]
    figure, every_axes = plots.new_panels("The learners at equal time", names)
    for (opponent, game), axes in zip(panels, every_axes, strict=True):
        for name, color in zip(RECIPES, plots.COLORS, strict=False):
            plots.curve(axes, {mark: _band(seeds[game, name, mark], opponent) for mark in MARKS}, color, name)
        plots.win_rate_axes(axes, "seconds of one core", [0.5])
    plots.legend_below(figure)
    plots.save(figure, RESULTS / "learners.png")

    lines = []
    for game, name in product(GAMES, RECIPES):
        last = seeds[game, name, MARKS[-1]]
        rates = [percent_with_interval(_band(last, opponent)) for opponent in OPPONENTS]
        lines.append([GAMES[game], f"`{name}`", f"{fmean(row['steps'] for row in last) / 1e6:.1f} M", *rates])
    table = markdown_table(
        ["game", "learner", "decisions", *(f"against `{name}`" for name in OPPONENTS)], lines
    )
    write_rows("learners.csv", rows)
    write_page(
        "learners", "The learners at equal time", "![Win rates against time](learners.png)", table, METHOD
    )


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        runs = [pool.submit(run, *one) for one in product(GAMES, RECIPES, SEEDS)]
        publish([row for one in runs for row in one.result()])
