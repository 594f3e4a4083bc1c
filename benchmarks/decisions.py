"""What one decision of a network costs: `python -m benchmarks.decisions`."""

import statistics
import time
from typing import Any

import agents
import uno_env
from agents.networks import Cards
from agents.networks.cards.agent import CardsAgent
from benchmarks.results import markdown_table, write_page
from training.jobs.threads import torch_threads

ROUNDS, SECONDS = 9, 0.25
BATCHES = (1, 1024)


def mid_game(game: uno_env.Game) -> uno_env.Batch:
    """Games as `pretrained` plays them, since the cost of `cards` grows with the hand."""
    batch, player = uno_env.batch(game, max(BATCHES), skip_forced=True), agents.load("pretrained-v0")
    batch.reset()
    for _ in range(100):
        batch.step(player.act(batch.view()))
    return batch


def microseconds(agent: agents.Agent, views: list[uno_env.View]) -> float:
    decisions, started = 0, time.perf_counter()
    while (seconds := time.perf_counter() - started) < SECONDS:
        decisions += sum(len(agent.act(view)) for view in views)
    return 1e6 * seconds / decisions


def row(name: str, games: int) -> list[str]:
    game = uno_env.load_game(name)
    arrays: Any = Cards(game).weights.arrays()
    as_loaded = CardsAgent(arrays, game, {})
    batch, players = mid_game(game), (as_loaded, agents.load("pretrained-v0"))
    views = [batch.view(range(start, start + games)) for start in range(0, 64, games)]
    rounds = [[microseconds(player, views) for player in players] for _ in range(ROUNDS + 1)][1:]
    costs = [f"{statistics.median(column):.1f} µs" for column in zip(*rounds, strict=True)]
    ratio = statistics.median(ours / theirs for ours, theirs in rounds)
    return [f"`{name}`", f"{games:,}", *costs, f"**{ratio:.2f}**"]


if __name__ == "__main__":
    with torch_threads(1):
        rows = [row(name, games) for name in ("classic", "flip") for games in BATCHES]
    write_page(
        "decisions",
        "The cost of a decision",
        markdown_table(["game", "batch", "`cards`, compiled", "`pretrained-v0`, in torch", "ratio"], rows),
        f"Each is `agent.act(view)` on one thread, from the observation to the move, for each game of the batch. The two take turns for {ROUNDS} rounds, and the figures are medians. `cards` has its default size.",
    )
