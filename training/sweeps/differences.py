"""Each arm of a sweep against the first, at equal steps and at equal time, with a table for a paper."""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from training.sweeps.comparison import label_of, student
from training.sweeps.curves import Cells, Run
from training.sweeps.plan import ARM
from uno_env.core.structs import Array
from uno_env.inputs.checks import printable
from uno_env.inputs.files import write_atomically

BUDGETS = {"steps": "nominal_steps", "seconds": "learning_seconds"}
EXPLOITABILITY, WIN_RATE = "exploitability", "win_rate/"


def against_the_first(cells: Cells, runs: list[list[Run]]) -> list[dict[str, Any]]:
    """Within each combination of the grid, at the most of each budget that all of its runs have had.

    Runs are paired by seed, since equal seeds share their first weights and their deals.
    """
    groups, found = defaultdict(list), []
    for cell, own in zip(cells, runs, strict=True):
        groups[repr(cell["settings"] | {ARM: None})].append((cell, own))
    for arms in groups.values():
        every_run = [run for _, own in arms for run in own]
        measures = [name for name in _finals(every_run[0]) if all(name in _finals(run) for run in every_run)]
        for unit, column in BUDGETS.items():
            budget = min(float(run.evaluations[-1][column]) for run in every_run)
            first: dict[str, Array] = {}
            for cell, own in arms:
                values = {
                    name: np.array([_at(run, name, column, budget) for run in own]) for name in measures
                }
                results = {
                    name: student(its) | {"difference": student(its - first[name]) if first else None}
                    for name, its in values.items()
                }
                found.append({"settings": cell["settings"], "equal": unit, unit: budget, "results": results})
                first = first or values
    return found


def _finals(run: Run) -> dict[str, float]:
    exact = {name: value for name, value in run.summary.items() if name == EXPLOITABILITY}
    return exact | {WIN_RATE + name: rate["win_rate"] for name, rate in run.summary["win_rates"].items()}


def _at(run: Run, measure: str, column: str, budget: float) -> float:
    """Between two evaluations the curve is taken as straight. Its end is the summary's, from more games."""
    is_exact = measure == EXPLOITABILITY
    points = list(run.exploitabilities() if is_exact else run.win_rates(measure.removeprefix(WIN_RATE)))
    values = [point[EXPLOITABILITY if is_exact else "win_rate"] for point in points[:-1]]
    return float(np.interp(budget, [point[column] for point in points], [*values, _finals(run)[measure]]))


def table(compared: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    measures = list(dict.fromkeys(name for entry in compared for name in entry["results"]))
    columns, rows = ["budget", "arm"], []
    for name in measures:
        columns += [name.replace(WIN_RATE, "% against ", 1), "difference"]
    for entry in compared:
        rows.append([_budget(entry), label_of(entry)])
        for name in measures:
            result = entry["results"].get(name)
            rows[-1] += [_figure(name, result, ""), _figure(name, result and result["difference"], "+")]
    return columns, rows


def _budget(entry: dict[str, Any]) -> str:
    if entry["equal"] == "steps":
        return f"{entry['steps']:,.0f} steps"
    return f"{entry['seconds']:,.{1 if entry['seconds'] > 1 else 3}f} s"


def _figure(measure: str, found: dict[str, Any] | None, sign: str) -> str:
    if not found:
        return ""
    scale, places = (1, 3) if measure == EXPLOITABILITY else (100, 1)
    margin = "" if found["high"] is None else f" ± {scale * (found['high'] - found['mean']):.{places}f}"
    return f"{scale * found['mean']:{sign}.{places}f}{margin}"


def caption(summary: dict[str, Any]) -> str:
    count = len(summary["seeds"])
    figures = f"Means over {count} seeds, with Student's 95% intervals" if count > 1 else "One seed"
    return f"{figures}. A difference is from the first arm, seed by seed. Time counts the updates alone."


def write(summary: dict[str, Any], folder: Path) -> None:
    columns, rows = table(summary["arms"])
    plain = [[printable(text).replace("\n", " ") for text in row] for row in (columns, *rows)]
    escaped = [[re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text) for text in row] for row in plain]
    markdown, latex = (
        tabulate(cells, "firstrow", style, disable_numparse=True)
        for cells, style in ((escaped, "github"), (plain, "latex_booktabs"))
    )
    write_atomically(folder / "arms.md", f"{markdown}\n\n{caption(summary)}\n")
    write_atomically(folder / "arms.tex", f"% {caption(summary)}\n{latex}\n")
