"""The strength and the time of `search`: `python -m benchmarks.search`."""

import dataclasses
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import torch

import agents
import training
import uno_env
from benchmarks.results import markdown_table, percent_with_interval, write_page

# The game, its seats, the agent, its opponent, and the games to play.
ROWS = [
    ("flip", 2, "search", "pretrained-v2", 200),
    ("flip", 2, "search", "pretrained-v0", 200),
    ("classic", 2, "search", "pretrained-v2", 4000),
    ("your_call", 2, "search", "pretrained-v2", 60),
    ("classic", 4, "search", "pretrained-v2", 4000),
    ("flip", 4, "search", "pretrained-v2", 400),
    ("classic", 2, "search(base=heuristic)", "heuristic", 1000),
    ("flip", 2, "search(base=heuristic)", "heuristic", 300),
]
DECISIONS, REPEATS = 200, 20


def lone_decisions(name: str, game: uno_env.Game) -> tuple[float, float]:
    """The mean seconds of one decision alone, and that over the network's for the same decisions.

    Each comes from another game of `pretrained` against itself, so search has met none of its positions.
    """
    batch = uno_env.batch(game, games=DECISIONS + 1, seed=7, skip_forced=True)
    searcher, network, times = agents.load(name), agents.load("pretrained"), []
    batch.reset()
    for row in range(len(batch)):
        view, started = batch.view([row]), time.perf_counter()
        searcher.act(view)
        searched = time.perf_counter()
        for _ in range(REPEATS):
            network.act(view)
        times.append((searched - started, (time.perf_counter() - searched) / REPEATS))
        for _ in range(2):
            batch.step(network.act(batch.view()))
    ours, networks = np.mean(times[1:], axis=0)
    return ours, ours / networks


def strength(name: str, players: int, agent: str, opponent: str, games: int) -> list[str]:
    rate = training.win_rate(agent, opponent, name, games, players=players)
    print(f"{agent} against {opponent} in {name} with {players} seats: {rate}", flush=True)
    return [f"`{opponent}`", f"{rate.games:,}", percent_with_interval(dataclasses.asdict(rate))]


def cost(name: str, players: int, agent: str) -> list[str]:
    seconds, ratio = lone_decisions(agent, uno_env.load_game(name, players=players))
    return [f"`{name}`", str(players), f"`{agent}`", f"{1000 * seconds:.1f}", f"**{ratio:.0f}**"]


if __name__ == "__main__":
    torch.set_num_threads(1)
    costs = {table: cost(*table) for table in dict.fromkeys(row[:3] for row in ROWS)}
    with ProcessPoolExecutor(2, initializer=torch.set_num_threads, initargs=(1,)) as pool:
        rates = list(pool.map(strength, *zip(*ROWS, strict=True)))
    write_page(
        "search",
        "Search against its budget",
        f"One seat searches, against copies of the opponent, on the deals of seed 0 and with 95% intervals. The even share is 50% with two seats and 25% with four. It was tuned on other deals, and never against `pretrained-v0`, which its roll-outs do not model. The time is the mean of {DECISIONS} unforced decisions, one at a time on one core, including those at which the base leaves no move to compare. The ratio is to the time that `pretrained` takes for the same decisions alone, in the same run.",
        markdown_table(
            [
                "game",
                "seats",
                "agent",
                "ms a decision",
                "in the network's decisions",
                "against",
                "games",
                "wins",
            ],
            [costs[row[:3]] + rate for row, rate in zip(ROWS, rates, strict=True)],
        ),
    )
