"""`search-v1` beside `search-v0` at equal time, and its parts: `python -m benchmarks.search_versions`."""

import time
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import torch

import agents
import uno_env
from benchmarks.results import markdown_table, measured, write_page
from training.exploit import exact
from uno_env.core.structs import Array

V0, V1 = "search-v0(worlds=64)", "search-v1(worlds=80)"
VARIANTS = {
    V0: "",
    V1: "",
    "search-v1(worlds=64, horizon=400)": "rolls out to the end",
    "search-v1(worlds=48, recall=3)": "weighs its worlds",
}
GAMES = {"classic": 1500, "flip": 300}
OPPONENTS = ("heuristic", "pretrained-v0")
SMALL = uno_env.load_game("your_call", rounds=1, hand_size=2, deck=["6/0", "0/5", "2/3"])

METHOD = """The base is `heuristic`, and the games have two seats, on the deals of seed 0, with 95% intervals. The time is one core's for \
an unforced decision, with many games at once. The roll-outs model `heuristic` exactly, and `pretrained-v0` badly. The defaults were \
tuned on other deals, and never against `pretrained-v0`."""


class Timed:
    def __init__(self, name: str) -> None:
        self.agent, self.seconds, self.decisions = agents.load(name), 0.0, 0
        self.reads_events = False

    def act(self, view: uno_env.View) -> Array:
        started = time.process_time()
        actions = self.agent.act(view)
        self.seconds, self.decisions = (
            self.seconds + time.process_time() - started,
            self.decisions + len(view),
        )
        return actions

    def __str__(self) -> str:
        return f"{1000 * self.seconds / self.decisions:.1f}"


def _warm(game: str, name: str) -> None:
    torch.set_num_threads(1)
    measured(name, "heuristic", uno_env.load_game(game), 2)


def head_to_head(game: str) -> list[str]:
    _warm(game, V1)
    new, old = Timed(V1), Timed(V0)
    rate = measured(new, old, uno_env.load_game(game), GAMES[game])
    return [f"`{game}`", f"{GAMES[game]:,}", rate, str(new), str(old)]


def against_others(game: str, name: str) -> list[str]:
    _warm(game, name)
    searcher = Timed(name)
    rates = [measured(searcher, opponent, uno_env.load_game(game), GAMES[game]) for opponent in OPPONENTS]
    return [f"`{game}`", f"`{name}` {VARIANTS[name]}".strip(), str(searcher), *rates]


def readability(name: str) -> list[str]:
    return [f"`{name}`", f"{exact(name, SMALL, progress=False).win_rate:.1%}"]


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        duels = [pool.submit(head_to_head, game) for game in GAMES]
        others = [pool.submit(against_others, game, name) for game in GAMES for name in VARIANTS]
        mixing = [pool.submit(readability, name) for name in (V0, "search-v1(worlds=80, temperature=0)", V1)]

        def table(columns: list[str], rows: list[Any]) -> str:
            return markdown_table(columns, [row.result() for row in rows])

        write_page(
            "search_versions",
            "The two versions of search",
            METHOD,
            f"## `{V1}` against `{V0}`",
            table(["game", "games", "v1 wins", "ms of v1", "ms of v0"], duels),
            "## The parts of `search-v1`, against others",
            table(["game", "agent", "ms", *(f"against `{name}`" for name in OPPONENTS)], others),
            "## What mixing is worth",
            f"This is the exact best response in `{SMALL!r}`, which knows the search's seed.",
            table(["agent", "the best response wins"], mixing),
        )
