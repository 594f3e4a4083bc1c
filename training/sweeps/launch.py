"""Starts or resumes a sweep, and writes its comparison."""

import csv
import json
import math
import os
import re
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from training.console.commands import resumable
from training.console.progress import say
from training.learning.config import Config
from training.migrations.runs import upgraded_results, upgraded_sweep
from training.outputs.folder import SUMMARY_FILE, is_unused, locked, new_folder, versions, write_json
from training.runs.launch import load_config
from training.runs.metrics import METRICS_FILE
from training.settings.sources import Source, open_settings
from training.sweeps import comparison, curves
from training.sweeps.scheduler import run_all
from uno_env.inputs import formats
from uno_env.inputs.checks import InputError, Model, Seed, Whole, checked, whole_number
from uno_env.inputs.documents import read_document, write_document

SWEEP_FILE, CONFIGS_FILE = "sweep.yaml", "configs.json"
"""What was asked for, and each combination's config as it was resolved."""
MAX_RUNS = 10_000


class Sweep(Model):
    format: Annotated[Whole, formats.SWEEP] = formats.SWEEP.newest
    config: dict[str, Any]
    """As it was written, so that a grid over `game.name` gets each game's own defaults."""
    grid: dict[str, list[Any]]
    seeds: list[Seed] = Field(min_length=1)

    def cells(self) -> list[dict[str, Any]]:
        return [dict(zip(self.grid, values, strict=True)) for values in product(*self.grid.values())]

    def run_names(self) -> list[list[str]]:
        """By cell and seed."""
        words = ("-".join(f"{key.rpartition('.')[2]}-{cell[key]}" for key in cell) for cell in self.cells())
        return [
            [re.sub(r"[^\w.]+", "-", f"{number}-{text[:80]}-seed-{seed}") for seed in self.seeds]
            for number, text in enumerate(words)
        ]


def start(
    config: Source,
    grid: Mapping[str, Sequence[Any]],
    seeds: int | Sequence[int],
    settings: Mapping[str, Any] | None,
    out: str | os.PathLike[str] | None,
    workers: int,
    address: str | None,
    show: bool,
) -> dict[str, Any]:
    """A folder that holds this same sweep is resumed."""
    document, name = open_settings(config, settings)
    seeds = seeds if isinstance(seeds, Sequence) else range(whole_number("seeds", seeds, 1, MAX_RUNS))
    sweep = checked(Sweep, {"config": document.data, "grid": grid, "seeds": list(seeds)})
    if not 0 < math.prod(map(len, sweep.grid.values())) * len(sweep.seeds) <= MAX_RUNS:
        raise InputError(f"a sweep needs from 1 to {MAX_RUNS:,} runs, and a value for each key of its grid")
    if "seed" in sweep.grid or len(set(sweep.seeds)) < len(sweep.seeds):
        raise InputError("give each seed once, with --seeds and not in the grid")
    folder, workers = (
        None if out is None else Path(out).expanduser(),
        whole_number("workers", workers, 1, 1024),
    )
    configs = [
        load_config(config, {**(settings or {}), **cell}, here=not address)[0] for cell in sweep.cells()
    ]
    if folder and not is_unused(folder):
        saved, stored = _saved(folder)
        if saved != sweep:
            raise InputError(f"{folder} holds another sweep; choose a new folder")
        if [config.load_game() for config in configs] != [checked(Config, one).load_game() for one in stored]:
            raise InputError(
                f"game.deck has changed since {folder} began; restore it, or choose a new folder"
            )
        return resume(folder, workers, address, show)
    return _run(sweep, configs, folder or new_folder("sweeps", name), workers, address, show)


def resume(folder: Path, workers: int, address: str | None, show: bool) -> dict[str, Any]:
    (sweep, stored), workers = _saved(folder), whole_number("workers", workers, 1, 1024)
    configs = [load_config(config, None, here=not address)[0] for config in stored]
    return _run(sweep, configs, folder, workers, address, show)


def _saved(folder: Path) -> tuple[Sweep, list[dict[str, Any]]]:
    """With a config for each cell."""
    if not (folder / SWEEP_FILE).is_file():
        raise InputError(f"{folder} holds no sweep: it has no {SWEEP_FILE}")
    document = read_document(folder / SWEEP_FILE)
    with document.blamed():
        sweep, configs = upgraded_sweep(checked(Sweep, document.data), folder, say)
    if (folder / CONFIGS_FILE).exists():
        return sweep, json.loads((folder / CONFIGS_FILE).read_bytes())
    return sweep, configs or [open_settings(sweep.config, cell)[0].data for cell in sweep.cells()]


def _run(
    sweep: Sweep, configs: list[Config], folder: Path, workers: int, address: str | None, show: bool
) -> dict[str, Any]:
    runs = {
        name: config.model_copy(update={"seed": seed})
        for config, names in zip(configs, sweep.run_names(), strict=True)
        for name, seed in zip(names, sweep.seeds, strict=True)
    }
    with locked(folder), resumable("sweep", folder, "Finished runs are safe"):
        if not (folder / SWEEP_FILE).exists():
            write_document(folder / SWEEP_FILE, sweep.model_dump(mode="json"))
        if not (folder / CONFIGS_FILE).exists():
            write_json(folder / CONFIGS_FILE, [config.model_dump(mode="json") for config in configs])
        return _compare(sweep, runs, run_all(runs, folder, workers, address, show), folder)


def _compare(
    sweep: Sweep, runs: dict[str, Config], summaries: dict[str, Any], folder: Path
) -> dict[str, Any]:
    cells, points = [], list[list[curves.Point]]()
    for settings, names in zip(sweep.cells(), sweep.run_names(), strict=True):
        rates = []
        points.append([])
        for name in names:
            with (folder / name / METRICS_FILE).open(encoding="utf-8", newline="") as file:
                summary, rows = upgraded_results(summaries[name], list(csv.DictReader(file)), runs[name])
            rates.append(summary["win_rates"])
            points[-1] += curves.points_of(rows, runs[name].seed, summary)
        across = {name: comparison.across_seeds([rate[name] for rate in rates]) for name in rates[0]}
        cells.append({"settings": settings, "runs": names, "win_rates": across})
    summary = {
        "format": formats.SWEEP_SUMMARY.newest,
        "seeds": sweep.seeds,
        "cells": cells,
        "versions": versions(),
    }
    comparison.write_csv(cells, folder / "sweep.csv")
    comparison.plot(cells, folder / "sweep.png")
    curves.write_csv(cells, points, folder / "curves.csv")
    curves.plot(cells, points, folder / "curves.png")
    write_json(folder / SUMMARY_FILE, summary)
    return {**summary, "folder": folder}
