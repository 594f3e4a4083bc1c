"""What the defaults reach: `python -m benchmarks.defaults`."""

import time
from concurrent.futures import Future, ProcessPoolExecutor
from statistics import fmean
from typing import Any, NamedTuple

import torch

import training
from benchmarks.exact import SMALL
from benchmarks.results import markdown_table, write_page
from training.exploit import exact
from training.learning.workers import start_learner
from training.runs.launch import load_config

GAMES, EVALUATION_GAMES = ("classic", "flip"), 6000
SEEDS = 3

Settings = dict[str, Any]


class Case(NamedTuple):
    label: str
    config: Settings
    opponent: str | None = None
    """Without one, it is solved exactly."""


def _small(name: str, **settings: Any) -> Settings:
    return {"game": {"name": SMALL[name].id, **SMALL[name].options}, **settings}


FINISHED = {"steps": 400_000, "network": {"weights": "pretrained"}}
STUDENT = {"steps": 1_000_000, "algorithm": "imitation", "learner": {"teacher": "heuristic"}}
CASES = [
    Case("`ppo` in six-card UNO", _small("six-card UNO", steps=100_000)),
    Case(
        "`mmd` in small Your Call, with an `mlp` of width 64",
        _small("small Your Call", algorithm="mmd", network={"kind": "mlp", "width": 64}),
    ),
    Case("`mmd` in small Your Call, with `lines`", _small("small Your Call", algorithm="mmd")),
    *(
        Case(f"`ppo` from `pretrained`, in `{game}`", FINISHED | {"game": game}, "pretrained")
        for game in GAMES
    ),
    *(
        Case(f"a student of `heuristic`, in `{game}`", STUDENT | {"game": game}, "heuristic")
        for game in GAMES
    ),
]

METHOD = f"""Each config names only what its row says, so it has two seats and plays only itself. A win rate is over {EVALUATION_GAMES:,} games \
on the deals of seed 0, and the defaults were chosen with other seeds. The exploitability is that of the sampled policy, in the games of \
[the exact benchmark](exact.md). The seconds are those of learning, on one core."""


class Result(NamedTuple):
    figure: float
    steps: int
    seconds: float


def run(settings: Settings, opponent: str | None) -> Result:
    torch.set_num_threads(1)
    config = load_config(settings, None)[0]
    learner, started = start_learner(config), time.process_time()
    while learner.steps < config.steps:
        learner.advance()
    seconds = time.process_time() - started
    if opponent:
        figure = training.win_rate(learner.policy, opponent, config.load_game(), EVALUATION_GAMES).win_rate
    else:
        figure = exact(learner.sampled_policy(), progress=False).exploitability
    return Result(figure, config.steps, seconds)


def _row(case: Case, runs: list[Future[Result]]) -> list[str]:
    results = [one.result() for one in runs]
    figures = ", ".join(format(one.figure, ".1%" if case.opponent else ".3f") for one in results)
    measure = f"wins against `{case.opponent}`" if case.opponent else "exploitability"
    return [
        case.label,
        f"{results[0].steps:,}",
        f"{fmean(one.seconds for one in results):.0f}",
        measure,
        figures,
    ]


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        cases = [
            [pool.submit(run, case.config | {"seed": seed}, case.opponent) for seed in range(SEEDS)]
            for case in CASES
        ]
    table = markdown_table(["run", "steps", "seconds", "measure", "by seed"], list(map(_row, CASES, cases)))
    write_page("defaults", "What the defaults reach", table, METHOD)
