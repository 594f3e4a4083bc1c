"""What seeing the backs is worth in Flip: `python -m benchmarks.backs`."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import agents
import uno_env
from agents.networks import Symmetric
from benchmarks.methods.trial import SYMMETRIC_RECIPE
from benchmarks.results import markdown_table, measured, write_page
from training.jobs import torch_threads
from training.train import train

STEPS, GAMES = 12_000_000, 10_000
IN_SIGHT = ("backs", "hints", "draw_back", "draw_hint")
"""The fields that start so. What a seat remembers from a flip, and of its own backs, stays."""
CONFIG = {
    "game": "flip",
    "steps": STEPS,
    "opponents": {"self": 2, "heuristic": 2, "random": 1},
    "ppo": SYMMETRIC_RECIPE | {"games": 2048, "rollout": 32_768, "minibatch": 4096, "learning_rate": 0.002},
    "evaluation": {"every": STEPS, "final_games": 2},
}
BLIND = "benchmarks.backs:Blind"


class Blind(Symmetric):
    def __init__(self, game: uno_env.Game) -> None:
        super().__init__(game)
        for name, field in game.layout.items():
            if name.startswith(IN_SIGHT):
                self.limits[field.slice] = 0


def _train(kind: str, out: Path) -> None:
    train(CONFIG | {"network": {"kind": kind}}, out, progress=False)


def main() -> None:
    game = uno_env.load_game("flip")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(2) as pool:
        runs = Path(scratch, "seeing"), Path(scratch, "blind")
        list(pool.map(_train, ("symmetric", BLIND), runs))
        seeing, blind = agents.load(runs[0]), agents.load(runs[1], network=BLIND)
    lines = {"trained with the backs": (seeing, None), "trained without them": (blind, seeing)}
    with torch_threads(1):
        rows = [
            [
                name,
                *(
                    measured(agent, other, game, GAMES) if other else ""
                    for other in ("random", "heuristic", twin)
                ),
            ]
            for name, (agent, twin) in lines.items()
        ]
    write_page(
        "backs",
        "What the backs are worth in Flip",
        f"Two networks of the default size are trained alike for {STEPS:,} decisions, with one seed. One gets zeros for the backs of the other hand and of the draw pile, and for the hints that follow from them. It still remembers what a flip showed, and the backs of the cards that it drew. Each rate is over {GAMES:,} two-seat games, with a 95% interval.",
        markdown_table(
            ["network", "against `random`", "against `heuristic`", "against the one trained with them"], rows
        ),
    )


if __name__ == "__main__":
    main()
