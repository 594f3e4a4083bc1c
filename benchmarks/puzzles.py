"""Whether the shipped puzzles measure strength: `python -m benchmarks.puzzles`."""

import tempfile
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import linregress, spearmanr

import agents
import training
import uno_env
from benchmarks.leaderboards import elo
from benchmarks.results import markdown_table, write_page
from training.evaluation.intervals import standard_error
from training.jobs import torch_threads
from training.learning.beliefs import Erratic
from training.puzzles.make import Judge, Position, make_set
from training.puzzles.sets import NEWEST, SHIPPED, Puzzle, PuzzleSet, load_set
from training.tournament import tournament
from training.train import train
from uno_env.core.structs import Array

GAMES = {"classic": 2000, "flip": 600, "your_call": 300}
"""For each pairing."""
SECOND_JUDGES = {"classic": "pretrained-v0", "flip": "pretrained-v1", "your_call": "heuristic-v0"}
SECOND_WORLDS = 128
TRIAL = 120
"""The puzzles that are sought for a game without a shipped set."""
BUILT_IN = ("random", "rlcard", "heuristic", "pretrained-v0", "pretrained-v1", "pretrained")
STEPS = (30_000, 100_000, 400_000, 2_000_000)
SLIPS = (("heuristic", 0.2), ("pretrained", 0.1), ("pretrained", 0.3))
CLOSE = 30, 60
ERROR_OF_A_GAME = 800 / log(10)
"""In Elo, between even players."""


def entrants(game: uno_env.Game, folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = {name: name for name in BUILT_IN if agents.load(name).plays(game)}
    for steps in STEPS:
        config = {"game": game.name, "steps": steps, "evaluation": {"opponents": []}}
        found[f"PPO after {steps:,}"] = str(train(config, folder / str(steps), progress=False).folder)
    found["pretrained-v1 with noise"] = "pretrained-v1(temperature=3)"
    for name, share in SLIPS:
        found[f"{name} with {share:.0%} slips"] = Erratic(agents.load(name), share, np.random.default_rng(0))
    return found


def set_for(game: uno_env.Game, folder: Path) -> Path:
    if not (file := SHIPPED / f"{game.name}-puzzles-{NEWEST}.json").exists():
        file = folder / "trial.json"
        file.write_text(make_set(game, f"{game.name}, a trial", scored=TRIAL, practice=0).text())
    return file


def judged_again(puzzles: PuzzleSet, name: str) -> list[Puzzle]:
    positions = [Position(one.deal, one.moves, puzzles.view(one)) for one in puzzles.scored]
    judge = Judge(name, puzzles.load_game(), puzzles.seed)
    return [puzzle for _, puzzle in judge.puzzles(positions, SECOND_WORLDS)]


def findings(ratings: Array, points: Array) -> tuple[list[str], Array]:
    """`points` is (agents, puzzles). It also returns the Elo that a straight line reads from each score."""
    scores = points.mean(axis=1)
    line = linregress(scores, ratings)
    read = line.intercept + line.slope * scores
    pairs = [
        (a, b)
        for a, b in combinations(np.argsort(-ratings), 2)
        if CLOSE[0] <= ratings[a] - ratings[b] <= CLOSE[1]
    ]
    noise = abs(line.slope) * np.mean([standard_error(points[a] - points[b]) for a, b in pairs])
    errors = noise, np.sqrt(np.mean([(read[a] - read[b] - ratings[a] + ratings[b]) ** 2 for a, b in pairs]))
    return [
        f"**{-spearmanr(scores, ratings).statistic:.2f}**",
        f"{sum(scores[a] < scores[b] for a, b in pairs)} of {len(pairs)}",
        *(f"{error:.0f} Elo, as {(ERROR_OF_A_GAME / error) ** 2:,.0f} games" for error in errors),
    ], read


def section(name: str) -> str:
    game, second = uno_env.load_game(name), SECOND_JUDGES[name]
    with tempfile.TemporaryDirectory() as out, torch_threads(1):
        named, file = entrants(game, Path(out)), set_for(game, Path(out))
        played = tournament(named, game, games=GAMES[name], out=Path(out, "games"), progress=False)
        rated, puzzles = played.summary["agents"], load_set(game, file)
        answers = [
            training.puzzles.score(
                named[one["name"]], puzzles=file, out=Path(out, f"answers {place}")
            ).answers
            for place, one in enumerate(rated)
        ]
        judges = {puzzles.judge: puzzles.scored, second: judged_again(puzzles, second)}
    ratings, summary = np.array([one["elo"] for one in rated]), []
    rows = [[one["name"], elo(one)] for one in rated]
    for judge, valued in judges.items():
        points = np.array(
            [[100 * one.regret(its.move) for one, its in zip(valued, own, strict=True)] for own in answers]
        )
        cells, read = findings(ratings, points)
        summary.append([f"`{judge}`", *cells])
        for row, own, flattery in zip(rows, points, read - ratings, strict=True):
            row += [f"{own.mean():.2f}", f"{flattery:+.0f}"]
    columns = ["judge", "rank correlation", "close pairs in order", "noise", "whole error"]
    by_judge = [column for judge in judges for column in (f"points lost, by `{judge}`", "flattery")]
    tables = markdown_table(columns, summary), markdown_table(["agent", "Elo", *by_judge], rows)
    size = f"The set has {len(puzzles.scored)} puzzles from {puzzles.worlds:,} worlds, and each pairing played {GAMES[name]:,} games."
    return "\n\n".join([f"## {puzzles.name}", *tables, size])


if __name__ == "__main__":
    with ProcessPoolExecutor(2) as pool:
        sections = list(pool.map(section, GAMES))
    write_page(
        "puzzles",
        "Puzzles against tournaments",
        f"Each agent answers the shipped set, and plays a round robin with two seats. An agent with slips makes that share of its moves as `random` does. The second judge values the same positions again, by {SECOND_WORLDS} whole play-outs of each move.",
        f"A close pair lies {CLOSE[0]} to {CLOSE[1]} Elo apart. A straight line through all agents turns points into Elo. The noise is then the standard error of a close pair's difference, and the whole error is its root mean square distance from the tournament's. Each stands beside the number of games between the two that would be as exact. Flattery is the Elo by which the line overrates an agent.",
        *sections,
    )
