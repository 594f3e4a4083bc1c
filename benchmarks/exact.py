"""Exact exploitability against training time, and what the solver costs: `python -m benchmarks.exact`."""

import resource
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np
import pyspiel

import agents
import uno_env
from benchmarks.results import RESULTS, markdown_table, write_page, write_rows
from benchmarks.timed_training import trained
from training.exploit import exact
from training.outputs import plots

SIX_CARDS = ["red 1", "red skip", "blue 1", "blue draw_two", "wild", "wild_draw_four"]
SMALL = {
    "six-card UNO": uno_env.load_game("classic", deck=SIX_CARDS, hand_size=2, reshuffle=False),
    "small Your Call": uno_env.load_game("your_call", rounds=1, hand_size=2, deck=["6/0", "0/5", "2/3"]),
}
LARGER = [
    uno_env.load_game("classic", deck="tiny", hand_size=2, reshuffle=False),
    uno_env.load_game(
        "your_call", rounds=1, hand_size=3, deck=["10/strike", "strike/9", "6/0", "0/6", "3/3", "double/1"]
    ),
]
LEARNERS: dict[str, dict[str, Any]] = {"ppo": {"network.temperature": 1}, "mmd": {}, "dmc": {}, "nfsp": {}}
CFR, SEEDS, MARKS = "CFR", range(3), (1, 2, 4, 8, 16)

METHOD = f"""Exploitability is half of NashConv, with a win worth 1 and a loss −1. The games are {" and ".join(f"`{game!r}`" for game in SMALL.values())}. \
Each learner has its defaults and plays only itself, for {MARKS[-1]} seconds of one core, with its schedules stretched to end then. `ppo`, `mmd` and `nfsp` \
are sampled, and `dmc` takes its best move. A cell or a band covers {len(SEEDS)} seeds. CFR is OpenSpiel's `CFRSolver` on its `cached_tree` of our game, and \
its clock starts once that tree is built. It has perfect recall, while a network sees only its observation. [exact.csv](exact.csv) has every point."""


def _cfr(game: uno_env.Game) -> Iterator[agents.Agent]:
    spiel = uno_env.openspiel_game(game, skip_forced=True)
    cached = pyspiel.load_game(f"cached_tree(game={spiel})")
    solver, spent = pyspiel.CFRSolver(cached), 0.0
    for mark in MARKS:
        started = time.process_time()
        while spent + time.process_time() - started < mark:
            solver.evaluate_and_update_policy()
        spent += time.process_time() - started
        yield agents.from_openspiel(solver.tabular_average_policy(), spiel)


def _learnt(game: uno_env.Game, name: str, seed: int) -> Iterator[agents.Agent]:
    settings = {"game": {"name": game.id, **game.options}, "seed": seed, "opponents": {"self": 1}}
    return (learner.policy for learner in trained(name, settings | LEARNERS[name], MARKS))


def curve(label: str, name: str, seed: int) -> list[dict[str, Any]]:
    game, run = SMALL[label], {"game": label, "learner": name, "seed": seed}
    policies = _cfr(game) if name == CFR else _learnt(game, name, seed)
    return [
        run | {"seconds": mark, "exploitability": round(exact(policy, game, progress=False).nash_conv / 2, 6)}
        for mark, policy in zip(MARKS, policies, strict=True)
    ]


def cost(game: uno_env.Game, name: str) -> list[str]:
    started = time.perf_counter()
    found = exact(name, game, progress=False)
    seconds = time.perf_counter() - started
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return [
        f"`{game!r}`",
        f"`{name}`",
        f"{found.win_rate:.2%}",
        f"{found.nash_conv:.4f}",
        f"{seconds:.0f}",
        f"{gigabytes:.1f}",
    ]


def publish(rows: list[dict[str, Any]], costs: list[list[str]]) -> None:
    figure, panels = plots.new_panels("Exact exploitability in self-play", list(SMALL))
    last: dict[str, list[str]] = {name: [f"`{name}`"] for name in (*LEARNERS, CFR)}
    for label, axes in zip(SMALL, panels, strict=True):
        for name, color in zip(last, plots.COLORS, strict=False):
            own = [row for row in rows if (row["game"], row["learner"]) == (label, name)]
            seeds = [[row["exploitability"] for row in own if row["seconds"] == mark] for mark in MARKS]
            mean, low, high = np.mean(seeds, axis=1), np.min(seeds, axis=1), np.max(seeds, axis=1)
            axes.plot(MARKS, mean, color=color, marker=".", label=name)
            axes.fill_between(MARKS, low, high, color=color, alpha=0.2, linewidth=0)
            last[name].append(f"**{mean[-1]:.4f}**" + f" ({low[-1]:.4f} to {high[-1]:.4f})" * (name != CFR))
        axes.set(xlabel="seconds of one core", ylabel="exploitability", yscale="log")
    plots.legend_below(figure)
    plots.save(figure, RESULTS / "exact.png")
    write_rows("exact.csv", rows)
    write_page(
        "exact",
        "Exact exploitability",
        "![Exploitability against time](exact.png)",
        markdown_table([f"after {MARKS[-1]} seconds", *SMALL], list(last.values())),
        METHOD,
        "## The largest games that it is meant for",
        "Each row is one call of `training.exploit.exact` in a new process, on one core, with the kernels already compiled.",
        markdown_table(["game", "agent", "the best response wins", "NashConv", "seconds", "peak GB"], costs),
    )


if __name__ == "__main__":
    runs = [*product(SMALL, [CFR], [0]), *product(SMALL, LEARNERS, SEEDS)]
    with ProcessPoolExecutor(2) as pool:
        points = [row for one in [pool.submit(curve, *run) for run in runs] for row in one.result()]
    with ProcessPoolExecutor(2, max_tasks_per_child=1) as pool:
        solved = [pool.submit(cost, game, name) for name, game in product(("uniform", "heuristic"), LARGER)]
        publish(points, [one.result() for one in solved])
