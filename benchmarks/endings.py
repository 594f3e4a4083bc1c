"""Whether `pretrained` finishes its games: `python -m benchmarks.endings`."""

from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

import numpy as np

import agents
import training
import uno_env
from benchmarks.results import markdown_table, write_page
from training.jobs import torch_threads
from uno_env.core.structs import Array
from uno_env.games.uno.moves import ACCEPT, CHALLENGE

GAMES = 2000
RULES: list[dict[str, Any]] = [
    {},
    {"wild_draw": "free"},
    {"seven_zero": True},
    {"draw_until_playable": True, "stacking": True, "wild_finish": False},
    {"players": 3, "wild_draw": "free", "seven_zero": True},
]
SCRIPTS = {"always challenges": CHALLENGE, "never challenges": ACCEPT}
OPPONENTS = [
    "pretrained",
    "pretrained-v1",
    "pretrained-v0",
    "heuristic",
    "rlcard",
    "random",
    "uniform",
    *SCRIPTS,
]


class Answering(agents.Agent):
    """The heuristic, with one answer to every wild draw."""

    reads_events = False

    def __init__(self, answer: int) -> None:
        super().__init__()
        self.answer, self.usual = answer, agents.load("heuristic")

    def act(self, view: uno_env.View) -> Array:
        return np.where(view.action_mask[:, CHALLENGE], self.answer, self.usual.act(view))


def row(game: uno_env.Game) -> list[str]:
    opponents = [Answering(SCRIPTS[name]) if name in SCRIPTS else agents.load(name) for name in OPPONENTS]
    with torch_threads(1):
        counts = [
            str(training.win_rate("pretrained", one, game, GAMES).truncated) if one.plays(game) else ""
            for one in opponents
        ]
    return [f"`{game!r}`", *counts]


if __name__ == "__main__":
    games = [uno_env.load_game(name, **rules) for name, rules in product(("classic", "flip"), RULES)]
    with ProcessPoolExecutor(2) as pool:
        rows = list(pool.map(row, games))
    write_page(
        "endings",
        "Games that do not end",
        f"Each cell counts the games, of {GAMES:,} on the deals of seed 0, that reached the default `max_moves` between `pretrained` and copies of that opponent. These are the rules under which players can wait longest. The last two opponents are `heuristic` with a fixed answer to a wild draw.",
        markdown_table(["game", *(name if name in SCRIPTS else f"`{name}`" for name in OPPONENTS)], rows),
    )
