"""The strength and the cost of the shipped networks: `python -m benchmarks.pretrained`.

`results/pretrained/` holds the `summary.json` of the runs that made each.
"""

import json
import statistics
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import product

import numpy as np

import agents
import uno_env
from agents.pretrained import LATEST, files_of
from agents.search.values import move_values
from benchmarks.results import RESULTS, markdown_table, measured, write_page
from benchmarks.timing import rates_in_turns
from training.jobs import torch_threads
from uno_env.core.structs import Array

GAMES = {"classic": 40_000, "casual": 40_000, "flip": 6000, "your_call": 6000}
FORMER = "pretrained-v1"
OPPONENTS = ("random", "heuristic", "rlcard", "pretrained-v0", FORMER)
MOVES, WORLDS, HORIZON, SEARCHED_GAMES = 4, 32, 8, 400
POSITIONS, ROUNDS = 64, 9


class PlainSearch(agents.Agent):
    """It tries its base's likeliest moves on the same even worlds, and makes the best."""

    reads_events = False

    def __init__(self, base: str) -> None:
        super().__init__()
        self.base = agents.load(base)

    def act(self, view: uno_env.View) -> Array:
        assert self.base.assess
        likeliest = np.where(view.action_mask, -self.base.assess(view)[0], 1).argsort(axis=1)[:, :MOVES]
        games, places = np.nonzero(np.take_along_axis(view.action_mask, likeliest, axis=1))
        rows, moves = WORLDS * games[:, None] + np.arange(WORLDS), likeliest[games, places]
        found = move_values(view.resample(WORLDS), rows, moves, self.base, horizon=HORIZON)
        values = np.full(view.action_mask.shape, -np.inf)
        values[games, moves] = found.mean(axis=1)
        return values.argmax(axis=1)


def win_rates(players: int, name: str) -> list[str]:
    game = uno_env.load_game(name, players=players)
    with torch_threads(1):
        rates = [
            measured(LATEST, one, game, GAMES[name]) if agents.load(one).plays(game) else ""
            for one in OPPONENTS
        ]
    return [f"`{name}`", str(players), f"{GAMES[name]:,}", *rates]


def searched(version: str) -> str:
    return measured(PlainSearch(version), version, uno_env.load_game("flip"), SEARCHED_GAMES)


def _decide(agent: agents.Agent, views: list[uno_env.View]) -> int:
    return sum(len(agent.act(view)) for view in views)


def cost(name: str) -> list[str]:
    players = {version: agents.load(version) for version in (LATEST, FORMER)}
    seats = 2 if name.endswith("_2p") else 4
    batch = uno_env.batch(name.removesuffix("_2p"), POSITIONS, players=seats, skip_forced=True)
    batch.reset()
    for _ in range(100):
        batch.step(players[LATEST].act(batch.view()))
    views = [batch.view([row]) for row in range(POSITIONS)]
    works = {version: partial(_decide, player, views) for version, player in players.items()}
    with torch_threads(1):
        rates = rates_in_turns(works, ROUNDS)
    files = [RESULTS / "pretrained" / f"{run}.json" for run in (f"{name}_start", name)]
    runs = [json.loads(file.read_text()) for file in files if file.exists()]
    return [
        f"`{name}`",
        f"{sum(run['steps'] for run in runs) / 1e6:.0f} M",
        f"{sum(run['seconds'] for run in runs) / 60:.0f}",
        f"{files_of()[name].stat().st_size / 1e6:.2f}",
        f"{1e6 / statistics.median(rates[LATEST]):.0f}",
        f"**{np.median(np.divide(rates[FORMER], rates[LATEST])):.2f}**",
    ]


if __name__ == "__main__":
    costs = [cost(name) for name in files_of()]
    with ProcessPoolExecutor(2) as pool:
        searches = [pool.submit(searched, version) for version in (LATEST, FORMER)]
        rows = [one.result() for one in [pool.submit(win_rates, *table) for table in product((2, 4), GAMES)]]
    write_page(
        "pretrained",
        "The shipped networks",
        f"Each win rate is that of `{LATEST}` in one seat against copies of the opponent, with a 95% interval. The deals played no part in training or tuning, and nor did `rlcard` or `pretrained-v0`. [Other rules](rule_sets.md) have a page of their own.",
        markdown_table(["game", "seats", "games", *(f"against `{one}`" for one in OPPONENTS)], rows),
        "## What search still finds",
        f"In two-seat Flip, a plain search on top of a network tries its {MOVES} likeliest moves, however unlikely, on {WORLDS} even worlds with a horizon of {HORIZON}. In {SEARCHED_GAMES} games against that network, it wins {searches[0].result()} on `{LATEST}`, and {searches[1].result()} on `{FORMER}`.",
        "## What they cost",
        markdown_table(["network", "steps", "minutes", "MB", "µs a decision", f"over `{FORMER}`'s"], costs),
        f"Each network is the last policy of one run of the config `pretrained_v2_NAME`, on one core that other work shared at times. The figures of `flip` include the run that it starts from. Fitting the value or the belief takes a few minutes more. A decision is one call of `agent.act` for one game, in {POSITIONS} positions of its own play. The two versions take turns for {ROUNDS} rounds, and the figures are medians.",
    )
