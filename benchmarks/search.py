"""The strength of `search` against its budget: `python -m benchmarks.search`."""

import tempfile
import time

import numpy as np

import agents
import uno_env
from benchmarks.results import markdown_table, percent_with_interval, write_page
from training.jobs import torch_threads
from training.tournament import tournament

# The game, the worlds, and the games to play.
ROWS = [
    ("classic", 32, 1000),
    ("classic", 128, 1000),
    ("classic", 512, 1600),
    ("flip", 32, 600),
    ("flip", 128, 600),
    ("flip", 512, 1000),
]


def milliseconds_a_decision(name: str, base: str, game: str) -> float:
    """One decision at a time, as in an env, over the decisions of games between two of its base."""
    batch = uno_env.batch(game, games=16, seed=7, skip_forced=True)
    batch.reset()
    searcher, player, times = agents.load(name), agents.load(base), []
    for move in range(81):
        view = batch.view([move % 16])
        started = time.perf_counter()
        searcher.act(view)
        times.append(time.perf_counter() - started)
        batch.step(player.act(batch.view()))
    return 1000 * float(np.mean(times[1:]))


def measure(base: str, game: str, worlds: int, games: int) -> list[str]:
    name = f"search(base={base}, worlds={worlds})"
    with tempfile.TemporaryDirectory() as out, torch_threads(1):
        played = tournament([name, base], game, games=games, workers=2, out=out, progress=False)
        cost = milliseconds_a_decision(name, base, game)
    rate = played.summary["pairings"][0]
    return [f"`{game}`", str(worlds), f"{cost:.0f}", f"{rate['games']:,}", percent_with_interval(rate)]


def publish(rows: list[list[str]]) -> None:
    write_page(
        "search",
        "Search against its budget",
        "`search` on top of `heuristic` plays that base in two-seat games, with 95% intervals. The default is 512 worlds. The time is the mean for one unforced decision at a time, on one core. The base is also the opponent, so the roll-outs model it exactly; expect less against others. The [leaderboards](leaderboards.md) have those.",
        markdown_table(["game", "worlds", "ms a decision", "games", "wins against its base"], rows),
    )


if __name__ == "__main__":
    publish([measure("heuristic", *row) for row in ROWS])
