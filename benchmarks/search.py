"""The strength of `search` against its budget: `python -m benchmarks.search NETWORK [--scale X]`.

NETWORK is a run of `casual_ppo`. `--scale` multiplies the numbers of games.
"""

import argparse
import tempfile
import time

import numpy as np

import agents
import uno_env
from benchmarks.results import markdown_table, percent_with_interval, write_page
from training.learning.hardware import torch_threads
from training.tournament import tournament

# The game, whether the base is the network, the worlds, and the games to play.
ROWS = [
    ("classic", False, 512, 1600),
    ("flip", False, 512, 1000),
    ("classic", False, 128, 1000),
    ("flip", False, 128, 600),
    ("classic", False, 32, 1000),
    ("flip", False, 32, 600),
    ("casual", True, 16, 1000),
    ("casual", True, 64, 1000),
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network")
    parser.add_argument("--scale", type=float, default=1)
    arguments, rows = parser.parse_args(), []
    for game, on_network, worlds, games in ROWS:
        base = arguments.network if on_network else "heuristic"
        name = f"search(base={base}, worlds={worlds})"
        with tempfile.TemporaryDirectory() as out, torch_threads(1):
            settings = {"games": round(games * arguments.scale), "workers": 2}
            rate = tournament([name, base], game, out=out, progress=False, **settings).summary["pairings"][0]
            cost = milliseconds_a_decision(name, base, game)
        shown = "`casual_ppo`" if on_network else "`heuristic`"
        rows.append(
            [
                f"`{game}`",
                shown,
                str(worlds),
                f"{cost:.0f}",
                f"{rate['games']:,}",
                percent_with_interval(rate),
            ]
        )
        publish(rows, arguments.scale)


def publish(rows: list[list[str]], scale: float) -> None:
    write_page(
        "search",
        "Search against its budget",
        "`search` on top of a base plays that base in two-seat games, with 95% intervals. The default is 512 worlds. The time is the mean for one unforced decision at a time, on one core. The base that is searched on is also the opponent, so the roll-outs model it exactly; expect less against others. The network is a `casual` one, because two `flip_ppo` policies hoard cards, which makes their games and roll-outs several times as long.",
        markdown_table(
            ["game", "base", "worlds", "ms a decision", "games", "wins against its base"],
            sorted(rows, key=lambda row: (row[:2], int(row[2]))),
        ),
        command="python -m benchmarks.search CASUAL_PPO_RUN" + f" --scale {scale:g}" * (scale != 1),
    )


if __name__ == "__main__":
    main()
