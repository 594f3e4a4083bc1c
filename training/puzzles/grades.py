"""What an agent's answers come to, and how that is shown."""

from collections import defaultdict
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from training.console.progress import print_table, say
from training.evaluation.intervals import Tally, standard_error
from training.outputs.folder import SUMMARY_FILE, versions, write_json
from training.outputs.pages import page, percent
from training.puzzles.answers import Answer
from training.puzzles.sets import Puzzle, PuzzleSet
from uno_env.engine.notes import is_number
from uno_env.inputs import formats
from uno_env.inputs.checks import printable
from uno_env.inputs.files import write_atomically

REPORT_FILE = "report.html"
WORST_SHOWN = 5


@dataclass(frozen=True)
class Regret:
    regret: float
    """The points of the chance of winning that are lost for each decision."""
    low: float
    high: float
    """`low` and `high` bound that at 95%."""
    puzzles: int

    def __str__(self) -> str:
        return f"{self.regret:.2f} ({self.low:.2f} to {self.high:.2f})"


@dataclass(frozen=True)
class Score(Regret):
    best_rate: float
    illegal_rate: float
    """The shares of its answers that were the best move, and no legal move."""
    by_kind: dict[str, Regret] = field(repr=False)
    answers: list[Answer] = field(repr=False)
    """In the set's order."""
    regrets: list[float] = field(repr=False)
    """Each one's, in points."""
    folder: Path


def _regret(puzzles: list[Puzzle], points: list[float]) -> Regret:
    tally, most = Tally(), max(100 * puzzle.regret(None) for puzzle in puzzles) or 1
    tally.add(np.divide(points, most))
    low, high = tally.interval()
    return Regret(most * tally.mean, most * low, most * high, len(points))


def graded(puzzles: list[Puzzle], given: dict[int, Answer], folder: Path) -> Score:
    answers, places = [given[puzzle.deal] for puzzle in puzzles], defaultdict(list)
    points = [100 * puzzle.regret(answer.move) for puzzle, answer in zip(puzzles, answers, strict=True)]
    for place, puzzle in enumerate(puzzles):
        places[puzzle.kind].append(place)
    by_kind = {
        kind: _regret([puzzles[i] for i in own], [points[i] for i in own])
        for kind, own in sorted(places.items())
    }
    return Score(
        **asdict(_regret(puzzles, points)),
        best_rate=points.count(0) / len(points),
        illegal_rate=sum(answer.move is None for answer in answers) / len(points),
        by_kind=by_kind,
        answers=answers,
        regrets=points,
        folder=folder,
    )


def _tables(scores: dict[str, Score]) -> list[tuple[list[str], list[list[str]]]]:
    """The agents, the best first, and then the kinds."""
    ranked = sorted(scores.items(), key=lambda named: named[1].regret)
    first, rows = ranked[0][1], []
    for label, score in ranked:
        gaps = np.subtract(score.regrets, first.regrets)
        behind = "" if score is first else f"{gaps.mean():.2f} ± {2 * standard_error(gaps):.2f}"
        rows.append(
            [printable(label), str(score), behind, percent(score.best_rate), percent(score.illegal_rate)]
        )
    kinds = [
        [printable(kind), str(its.puzzles), *(str(score.by_kind[kind]) for _, score in ranked)]
        for kind, its in first.by_kind.items()
    ]
    return [
        (["agent", "points lost", "more than the first", "best move", "illegal"], rows),
        (["kind", "puzzles", *(row[0] for row in rows)], kinds),
    ]


def _method(puzzles: PuzzleSet) -> str:
    return printable(
        f"These are the points of the chance of winning lost for each of the {len(puzzles.scored):,} "
        f"decisions of {puzzles.name}, as judged by {puzzles.judge}, with 95% intervals. "
        "An illegal answer counts as the worst move."
    )


def _summary(score: Score) -> dict[str, Any]:
    notes: dict[str, float] = defaultdict(int)
    for name, value in (one for answer in score.answers for one in answer.note.items() if is_number(one[1])):
        notes[name] += value
    return {
        key: value for key, value in asdict(score).items() if key not in ("answers", "regrets", "folder")
    } | {"notes": notes}


def _worst(puzzles: PuzzleSet, score: Score) -> list[tuple[Puzzle, Answer, str]]:
    places = [i for i in np.argsort(score.regrets, kind="stable")[::-1][:WORST_SHOWN] if score.regrets[i]]
    return [
        (puzzles.scored[i], score.answers[i], puzzles.view(puzzles.scored[i]).picture().svg()) for i in places
    ]


def publish(puzzles: PuzzleSet, scores: dict[str, Score], folder: Path, show: bool) -> None:
    tables, method = _tables(scores), _method(puzzles)
    worst = {label: _worst(puzzles, score) for label, score in scores.items()}
    report = page("puzzles/report.html", game=puzzles.load_game(), method=method, tables=tables, worst=worst)
    write_atomically(folder / REPORT_FILE, report)
    about = {"format": formats.PUZZLE_RUN.newest, "puzzles": puzzles.name, "versions": versions()}
    write_json(
        folder / SUMMARY_FILE, about | {"agents": {label: _summary(one) for label, one in scores.items()}}
    )
    if show:
        for table in tables:
            print_table(*table, text_columns=(0,))
        say(f"{method}\nThe worst answers: {folder / REPORT_FILE}")
