"""What one decision of a network costs: `python -m benchmarks.decisions`."""

import statistics
from functools import partial
from typing import Any

import agents
import uno_env
from agents.networks import Cards, NetworkAgent
from benchmarks.results import markdown_table, write_page
from benchmarks.timing import rates_in_turns
from training.jobs import torch_threads

ROUNDS = 9
BATCHES = (1, 1024)


def mid_game(game: uno_env.Game) -> uno_env.Batch:
    """Games as `pretrained` plays them, since the cost of `cards` grows with the hand."""
    batch, player = uno_env.batch(game, max(BATCHES), skip_forced=True), agents.load("pretrained-v0")
    batch.reset()
    for _ in range(100):
        batch.step(player.act(batch.view()))
    return batch


def decide(agent: agents.Agent, views: list[uno_env.View]) -> int:
    return sum(len(agent.act(view)) for view in views)


def row(name: str, games: int) -> list[str]:
    game = uno_env.load_game(name)
    arrays: Any = Cards(game, backs=name == "flip").arrays()
    as_loaded = NetworkAgent(arrays, game, {"kind": "cards"})
    batch, players = mid_game(game), (as_loaded, agents.load("pretrained-v0"))
    views = [batch.view(range(start, start + games)) for start in range(0, 64, games)]
    works = {player.name: partial(decide, player, views) for player in players}
    rates = rates_in_turns(works, ROUNDS).values()
    costs = [f"{1e6 / statistics.median(column):.1f} µs" for column in rates]
    ratio = statistics.median(theirs / ours for ours, theirs in zip(*rates, strict=True))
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
